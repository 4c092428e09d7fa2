package api

import "github.com/tapwheel/tapwheel/devices"

// Topics is the prefix of one gateway's topics, such as "tapwheel/site-1".
type Topics string

// TopicsOf gives those of the gateway with an id, which may be a wildcard.
func TopicsOf(id string) Topics { return Topics("tapwheel/" + id) }

// Request is where a back end sends a verb, which may be a wildcard.
func (t Topics) Request(verb Verb) string { return string(t) + "/request/" + string(verb) }

// Reply carries the answers.
func (t Topics) Reply() string { return string(t) + "/reply" }

// Status carries the gateway's status, and its will.
func (t Topics) Status() string { return string(t) + "/status" }

// Events carries alerts as they are raised and cleared.
func (t Topics) Events() string { return string(t) + "/events" }

// Changes carries every stored change.
func (t Topics) Changes() string { return string(t) + "/changes" }

// Device starts the topics of one device.
func (t Topics) Device(id devices.ID) string { return string(t) + "/devices/" + string(id) }

// DeviceStatus carries one device's status.
func (t Topics) DeviceStatus(id devices.ID) string { return t.Device(id) + "/status" }
