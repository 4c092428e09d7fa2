package config

import (
	"cmp"
	"errors"
	"fmt"
	"time"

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
)

type cloudSection struct {
	URL         list   `toml:"url" example:"'mqtts://broker.example.com:8883'"`
	PublishRate *int64 `toml:"publish_rate" example:"80"`
	connectionKeys
}

// Cloud is the broker that carries requests, replies, statuses and events.
type Cloud struct {
	// URLs are tried in order.
	URLs []string
	// PublishRate is the most messages a second; 0 means no limit.
	PublishRate int
	Connection
}

func (c *Config) cloudLink() link.Options {
	o := c.Cloud.link("cloud")
	o.Name, o.URLs, o.ClientID = "cloud", c.Cloud.URLs, cmp.Or(c.Cloud.ClientID, c.defaultClientID())
	o.Persistent, o.MaxBackoff, o.PublishRate = true, cloudMaxBackoff, c.Cloud.PublishRate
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
	c.Connection, err = s.connectionKeys.resolve(configPath, cloudKeepAlive)
	return c, err
}
