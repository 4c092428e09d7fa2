package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/gateway/api"
	"github.com/tapwheel/tapwheel/internal/link"
)

const (
	cloudMaxBackoff = time.Minute
	// cloudKeepAlive is the shortest that AWS IoT takes.
	cloudKeepAlive = 30 * time.Second
	// AWS IoT allows a connection 100 publishes a second. The rate counts
	// replies too, each request is acknowledged only after its reply, and the
	// rest is room for a burst and for packets that the network bunches up.
	defaultPublishRate = 80
	maxPublishRate     = 1_000_000
	// AWS IoT allows a client id one connect a second, and a topic one retained
	// publish. So a second after its last connection, each is allowed again.
	cloudMinPause = time.Second

	defaultReadingsEvery = time.Hour
	maxPrefixBytes       = 200
)

type cloudSection struct {
	URL           list    `toml:"url" example:"'mqtts://broker.example.com:8883'"`
	PublishRate   *int64  `toml:"publish_rate" example:"80"`
	Prefix        *string `toml:"prefix" example:"'acme/site-1'"`
	Retain        *bool   `toml:"retain" example:"false"`
	ReadingsEvery *string `toml:"readings_every" example:"'1h'"`
	connectionKeys
}

// Cloud is the broker that carries requests, replies, statuses and events.
type Cloud struct {
	// URLs are tried in order.
	URLs []string
	// PublishRate is the most messages a second; 0 means no limit.
	PublishRate int
	// Prefix replaces the gateway's own topics; "" if it does not.
	Prefix api.Topics
	// Retain is false for a broker that has no retained messages.
	Retain bool
	// ReadingsEvery is how often a change of readings alone publishes a status.
	ReadingsEvery time.Duration
	Connection
}

// RequestTopics is the start of this gateway's topics on the requests' broker.
func (c *Config) RequestTopics() api.Topics {
	if c.Cloud == nil {
		return c.Topics()
	}
	return cmp.Or(c.Cloud.Prefix, c.Topics())
}

func (c *Config) cloudLink() link.Options {
	o := c.Cloud.link("cloud")
	o.Name, o.URLs, o.ClientID = "cloud", c.Cloud.URLs, cmp.Or(c.Cloud.ClientID, c.defaultClientID())
	o.Persistent, o.MaxBackoff, o.PublishRate = true, cloudMaxBackoff, c.Cloud.PublishRate
	o.MinPause = cloudMinPause
	return o
}

func resolveCloud(configPath string, f file) (*Cloud, error) {
	switch {
	case f.Cloud == nil:
		return nil, nil
	case f.ID == nil:
		return nil, errors.New(`id: [cloud] needs it, because cloned boxes share a host name; set one such as id = "site-1"`)
	case f.Timezone == nil:
		return nil, errors.New(`timezone: [cloud] needs it, because most boxes run on UTC; set one such as timezone = "Asia/Shanghai"`)
	}
	cloud, err := f.Cloud.resolve(configPath)
	if err != nil {
		return nil, fmt.Errorf("cloud.%w", err)
	}
	return &cloud, nil
}

func (s cloudSection) resolve(configPath string) (c Cloud, err error) {
	if len(s.URL) == 0 {
		return c, errors.New(`url: is missing; set one such as "mqtts://broker.example.com:8883", or remove [cloud]`)
	}
	for _, written := range s.URL {
		address, err := s.brokerURL(written)
		if err != nil {
			return c, err
		}
		c.URLs = append(c.URLs, address)
	}
	rate := *cmp.Or(s.PublishRate, new(int64(defaultPublishRate)))
	if rate < 0 || rate > maxPublishRate {
		return c, fmt.Errorf("publish_rate: use 1 to %d messages a second, or 0 for no limit", maxPublishRate)
	}
	c.PublishRate = int(rate)
	c.Retain = s.Retain == nil || *s.Retain
	if s.Prefix != nil {
		if c.Prefix = api.Topics(*s.Prefix); !isCloudPrefix(*s.Prefix) {
			return c, fmt.Errorf(`prefix: %.80q cannot start a topic; write one such as "acme/site-1", of at most %d bytes, with no space, wildcard, variable, $ or empty level`, *s.Prefix, maxPrefixBytes)
		}
	}
	if c.ReadingsEvery, err = duration(s.ReadingsEvery, defaultReadingsEvery); err != nil {
		return c, fmt.Errorf("readings_every: %w", err)
	}
	c.Connection, err = s.connectionKeys.resolve(configPath, cloudKeepAlive)
	return c, err
}

// isCloudPrefix allows a leading slash, with which Alibaba's topics start.
func isCloudPrefix(text string) bool {
	return len(text) <= maxPrefixBytes && link.CheckFilter(text) == nil && !strings.ContainsAny(text, "+#*>${}") && !strings.Contains(text+"/", "//")
}
