// Package homeassistant writes Home Assistant's MQTT discovery messages. They
// point it at the gateway's ordinary statuses and requests.
package homeassistant

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tapwheel/tapwheel/devices"
	"github.com/tapwheel/tapwheel/gateway/api"
)

// clockLead is how far Home Assistant's clock may be ahead of the gateway's
// before the longest override is refused as too long.
const clockLead = time.Minute

// Discovery is a [gateway.Advertiser] for Home Assistant.
type Discovery struct {
	// Prefix is Home Assistant's discovery prefix.
	Prefix string
	// Gateway starts the gateway's topics, such as "tapwheel/site-1".
	Gateway api.Topics
	Version string
	// Override is how long the switch overrides a schedule.
	Override time.Duration
}

// Topic is where a device is announced. Home Assistant allows only ASCII
// letters, digits, _ and - in an object id, so that is a digest of both ids.
func (d Discovery) Topic(id devices.ID) string {
	digest := sha256.Sum256([]byte(d.Gateway.Device(id)))
	return fmt.Sprintf("%s/device/tapwheel_%x/config", d.Prefix, digest[:16])
}

// Advert describes a device and its entities.
func (d Discovery) Advert(id devices.ID, name string) []byte {
	status, request := d.Gateway.DeviceStatus(id), d.Gateway.Request(api.VerbOverride)
	// A template that gives null renders as None, which Home Assistant shows as unknown.
	entities := map[string]entity{
		"switch": {
			Platform: "switch", StateTopic: status, ValueTemplate: "{{ value_json.reported }}",
			CommandTopic: request, CommandTemplate: d.overrideTemplate(id), PayloadOn: "on", PayloadOff: "off", QoS: 1,
		},
		"auto": {
			Platform: "button", Name: new("Auto"),
			CommandTopic: request, CommandTemplate: d.overrideTemplate(id), PayloadPress: "auto", QoS: 1,
		},
		"reason": {
			Platform: "sensor", Name: new("Reason"), StateTopic: status, ValueTemplate: "{{ value_json.reason }}",
		},
		"next_change": {
			Platform: "sensor", Name: new("Next change"), DeviceClass: "timestamp",
			StateTopic: status, ValueTemplate: "{{ value_json.next.at if value_json.next else None }}",
		},
	}
	for key, e := range entities {
		e.UniqueID = d.Gateway.Device(id) + "/" + key
		if e.CommandTopic != "" {
			e.AttributesTopic, e.AttributesTemplate = status, `{"etag":"{{ value_json.etag }}"}`
		}
		entities[key] = e
	}
	payload, _ := json.Marshal(announcement{ // strings and numbers cannot fail
		Device:               device{Identifiers: []string{d.Gateway.Device(id)}, Name: cmp.Or(name, string(id))},
		Origin:               origin{Name: "tapwheel", Version: d.Version},
		AvailabilityTopic:    d.Gateway.Status(),
		AvailabilityTemplate: "{{ 'online' if value_json.online else 'offline' }}",
		Components:           entities,
	})
	return payload
}

// overrideTemplate renders an override request. Its until makes a press that
// waited in a queue expire, that of auto too. An id has no quotes or braces,
// so it is plain text to both JSON and Jinja.
//
// On and auto carry the etag that the entity showed, so they end only an off
// that the person could see. Off carries none: a status that is a moment old
// must not keep a heater on, and without one it cannot shorten an off made on site.
func (d Discovery) overrideTemplate(id devices.ID) string {
	seconds := min(d.Override, api.MaxOverrideOn-clockLead) / time.Second
	return fmt.Sprintf(`{"device":"%s","state":"{{ value }}",`+
		`{%% if value != 'off' %%}"if_match":"{{ this.attributes.etag }}",{%% endif %%}`+
		`"until":"{{ (utcnow() + timedelta(seconds=%d)).isoformat(timespec='seconds') }}"}`, id, seconds)
}
