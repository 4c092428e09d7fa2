package sheet_test

import (
	"bytes"
	"testing"

	"github.com/tapwheel/tapwheel/internal/sheet"
)

func TestChannelsSurviveAnExport(t *testing.T) {
	g, _ := startGateway(t)
	wantProblems(t, apply(g, read("device,profile,topic,通道\na,tasmota,t,1\nb,tasmota,t,2.0\nc,tasmota,u,\n")).Problems)
	for format, write := range writers {
		var file bytes.Buffer
		check(write(&file, sheet.Export(g.Records())))
		empty, _ := startGateway(t)
		wantProblems(t, apply(empty, read(file.String())).Problems)
		if got := empty.Records().Devices; len(got) != 3 || got[0].Channel != 1 || got[1].Channel != 2 || got[2].Channel != 0 {
			t.Errorf("%v: got %+v", format, got)
		}
	}
}
