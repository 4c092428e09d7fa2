package simdevice

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/internal/link"
)

// OpenBeken is a plug whose one event lives in memory, and is not ended by an
// off. Its topic is such as obk8C112233/1.
func OpenBeken(topic string) *Plug {
	return &Plug{firmware: openBeken{path.Dir(topic), path.Base(topic)}, period: time.Minute}
}

type openBeken struct{ id, channel string }

func (o openBeken) at(name string) string { return o.id + "/" + name }
func (o openBeken) will() link.Message    { return retained(say(o.at("connected"), "offline")) }

func (o openBeken) filters() []string {
	return []string{o.at("+/set"), o.at("+/get"), "cmnd/" + o.at("+")}
}

func (o openBeken) greet(hardware) []link.Message {
	return []link.Message{retained(say(o.at("connected"), "online"))}
}

func (o openBeken) read(m link.Message) order {
	return map[string]order{"set 1": switchOn, "set 0": switchOff, "get ": tellState}[strings.TrimPrefix(m.Topic, o.at(o.channel+"/"))+" "+string(m.Payload)]
}

func (o openBeken) configure(m link.Message, h *hardware) (said []link.Message) {
	if m.Topic != "cmnd/"+o.at("backlog") {
		return nil
	}
	for command := range strings.SplitSeq(string(m.Payload), "; ") {
		var number, id int
		var name string
		switch {
		case strings.HasPrefix(command, "cancelRepeatingEvent "):
			h.timer = 0
		case scans(command, "addRepeatingEventID %d 1 %d setChannel "+o.channel+" 0", &number, &id):
			h.startTimer(time.Duration(number) * time.Second)
		case command == "publishChannel "+o.channel:
			said = append(said, o.changed(*h)...)
		case scans(strings.Replace(command, "$uptime", fmt.Sprint(int(h.uptime.Seconds())), 1), "publishInt %s %d", &name, &number):
			said = append(said, say(o.at(name+"/get"), "%d", number))
		}
	}
	return said
}

func scans(text, format string, into ...any) bool {
	_, err := fmt.Sscanf(text, format, into...)
	return err == nil
}

func (o openBeken) changed(h hardware) []link.Message {
	return []link.Message{say(o.at(o.channel+"/get"), "%d", either(h.on, 1, 0))}
}

func (o openBeken) unchanged(h hardware, _ order) []link.Message { return o.changed(h) }

func (o openBeken) periodic(h hardware) []link.Message {
	return []link.Message{say(o.at("power/get"), "%.2f", h.watts()), say(o.at("energycounter/get"), "%.3f", h.wattHours)}
}
