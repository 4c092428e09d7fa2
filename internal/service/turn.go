package service

import "github.com/tapwheel/tapwheel/gateway/api"

// uploading is full while an upload is worked on. The limits of one leave no memory for a second.
var uploading = make(chan struct{}, 1)

// InTurn makes the answer to an upload wait for any other, of whatever kind.
func InTurn(answer func(Call) (any, *api.Error)) func(Call) (any, *api.Error) {
	return func(c Call) (any, *api.Error) {
		select {
		case uploading <- struct{}{}:
			defer func() { <-uploading }()
			return answer(c)
		case <-c.Context().Done():
			return nil, unavailable(c.Context().Err())
		}
	}
}
