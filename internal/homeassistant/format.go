package homeassistant

// announcement is a device-based discovery message. Its entities inherit the availability.
type announcement struct {
	Device               device            `json:"device"`
	Origin               origin            `json:"origin"`
	AvailabilityTopic    string            `json:"availability_topic"`
	AvailabilityTemplate string            `json:"availability_template"`
	Components           map[string]entity `json:"components"`
}

type device struct {
	Identifiers []string `json:"identifiers"`
	Name        string   `json:"name"`
}

type origin struct {
	Name    string `json:"name"`
	Version string `json:"sw_version,omitempty"`
}

type entity struct {
	Platform string `json:"platform"`
	UniqueID string `json:"unique_id"`
	// Name is null for the entity that goes by its device's name.
	Name               *string `json:"name"`
	DeviceClass        string  `json:"device_class,omitempty"`
	StateTopic         string  `json:"state_topic,omitempty"`
	ValueTemplate      string  `json:"value_template,omitempty"`
	AttributesTopic    string  `json:"json_attributes_topic,omitempty"`
	AttributesTemplate string  `json:"json_attributes_template,omitempty"`
	CommandTopic       string  `json:"command_topic,omitempty"`
	CommandTemplate    string  `json:"command_template,omitempty"`
	PayloadOn          string  `json:"payload_on,omitempty"`
	PayloadOff         string  `json:"payload_off,omitempty"`
	PayloadPress       string  `json:"payload_press,omitempty"`
	QoS                int     `json:"qos,omitempty"`
}
