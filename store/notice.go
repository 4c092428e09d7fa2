package store

import "time"

// NoticeKey tells one notice from another.
type NoticeKey string

// Notice is an alert's raising or clearing that one destination has yet to take.
type Notice struct {
	// Number orders notices. No two that are waiting share one.
	Number int64 `json:"number"`
	// To is the destination's name, never its address.
	To      string    `json:"to"`
	Cleared bool      `json:"cleared,omitempty"`
	At      time.Time `json:"at"`
	Alert   Alert     `json:"alert"`
	// Name is what the alert's device was called then.
	Name string `json:"name,omitempty"`
	// Dropped counts the earlier notices that gave way to this one.
	Dropped int `json:"dropped,omitempty"`
}
