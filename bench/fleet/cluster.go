package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
)

const nodeCount = 3

const nodeConfig = `server_name: %s
listen: %q
http: %q
jetstream { store_dir: %q }
cluster { name: fleet, listen: %q, routes: [%s] }
mqtt { listen: %q, stream_replicas: 3 }
`

type node struct {
	*process
	name, mqtt, monitor string
}

type cluster []node

func startCluster(l *lab) (c cluster, err error) {
	free, err := freeAddresses(4 * nodeCount)
	if err != nil {
		return nil, err
	}
	addresses := slices.Collect(slices.Chunk(free, nodeCount))
	clients, monitors, routes, mqtts := addresses[0], addresses[1], addresses[2], addresses[3]
	peers := `"nats://` + strings.Join(routes, `", "nats://`) + `"`
	for i := range nodeCount {
		n := node{name: fmt.Sprint("node", i), mqtt: "mqtt://" + mqtts[i], monitor: "http://" + monitors[i]}
		text := fmt.Sprintf(nodeConfig, n.name, clients[i], monitors[i], l.path(n.name), routes[i], peers, mqtts[i])
		if n.process, err = l.start(n.name+".conf", text, l.path("nats-server"), "-c"); err != nil {
			return nil, err
		}
		c = append(c, n)
	}
	// The first client creates the streams, once the nodes have a leader.
	for _, n := range c {
		client, err := connect(n.mqtt)
		if err != nil {
			return nil, err
		}
		client.Disconnect(1000)
	}
	return c, nil
}

// connect waits for a broker to let a client in.
func connect(url string) (client mqtt.Client, err error) {
	err = eventually("the broker at "+url, 200*time.Millisecond, func() error {
		client = mqtt.NewClient(mqtt.NewClientOptions().AddBroker(url).SetProtocolVersion(4).SetAutoReconnect(false))
		token := client.Connect()
		<-token.Done() // bounded by the connect timeout
		return token.Error()
	})
	return client, err
}

// urlsFrom lists every node, starting with the given one.
func (c cluster) urlsFrom(first int) (urls []string) {
	for i := range c {
		urls = append(urls, c[(first+i)%len(c)].mqtt)
	}
	return urls
}

func (n node) get(path string, into any) error {
	client := http.Client{Timeout: 30 * time.Second}
	response, err := client.Get(n.monitor + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(into)
}

// gateways counts those that the node says are connected to it.
func (n node) gateways() (count int, err error) {
	var connz struct {
		Connections []struct {
			Client string `json:"mqtt_client"`
		}
	}
	err = n.get("/connz", &connz)
	for _, c := range connz.Connections {
		if strings.HasPrefix(c.Client, "tapwheel-") {
			count++
		}
	}
	return count, err
}

// leader finds the node whose loss hurts most: it leads the stream that
// carries every QoS 1 message. It also checks that stream's replicas.
func (c cluster) leader() (int, error) {
	var jsz struct {
		Accounts []struct {
			Streams []struct {
				Name    string
				Cluster struct {
					Leader   string
					Replicas []struct{ Name string } // all but the leader
				}
			} `json:"stream_detail"`
		} `json:"account_details"`
	}
	for i, n := range c {
		if err := n.get("/jsz?streams=true", &jsz); err != nil {
			return 0, err
		}
		for _, account := range jsz.Accounts {
			for _, s := range account.Streams {
				if s.Name == "$MQTT_msgs" && s.Cluster.Leader == n.name && len(s.Cluster.Replicas) == nodeCount-1 {
					return i, nil
				}
			}
		}
	}
	return 0, errors.New("no node leads a stream of messages with three replicas")
}
