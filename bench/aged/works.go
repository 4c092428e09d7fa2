package aged

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// way is an interface of the gateway's.
type way string

const (
	commandLine way = "command line"
	httpAPI     way = "HTTP API"
	console     way = "console"
	mqtt        way = "MQTT"
)

type step func(*run) error

// work is one feature through one way in.
type work struct {
	name string
	way  way
	// before is not timed. It gives do something to change.
	before, do step
	// streams says that its memory has a target.
	streams bool
	limitMS map[int]float64 // by the site's size
}

func (w work) title() string { return w.name + ", " + string(w.way) }

var works = slices.Concat(
	feature("nothing", nil, []work{{way: "-", do: func(*run) error { time.Sleep(200 * time.Millisecond); return nil }}}),
	feature("status", nil, command("status"), get(httpAPI, "/api/v1/devices"), get(console, "/console/site")),
	feature("status of one", nil, command("status $ID"), get(httpAPI, "/api/v1/devices/$ID")),
	feature("metrics", nil, get(httpAPI, "/metrics")),
	feature("why", nil, command("why $ID"), verb("why", `{"device":"$ID"}`), get(console, "/console/device?device=$ID")),
	feature("preview", nil, command("preview --device $ID"), post(console, "/console/preview", "$HOURS")),
	feature("get", nil, command("get $ID"), verb("get", `{"device":"$ID"}`), get(console, "/console/schedule?device=$ID")),
	feature("get a page of all", nil, verb("get", `{}`)),
	feature("history of one", nil, command("history $ID"), verb("history", `{"device":"$ID"}`), get(console, "/console/history?device=$ID")),
	feature("a page of history", nil, verb("history", `{"limit":10000}`)),
	feature("usage of one", nil, verb("usage", `{"device":"$ID","from":"$YEARAGO","to":"$TODAY"}`), get(console, "/console/usage?device=$ID")),
	feature("a page of usage", nil, verb("usage", `{"from":"$TODAY","to":"$TODAY"}`)),
	feature("a month's report", nil, get(console, "/console/month?month=$LASTMONTH")),
	feature("a year's report", nil, command("report --from $YEARAGO"), within(3_000, 100, get(console, "/console/report?from=$YEARAGO&to=$TODAY"))),
	feature("circuits", nil, command("circuits"), get(httpAPI, "/api/v1/circuits")),
	feature("found", nil, command("found"), get(httpAPI, "/api/v1/found"), get(console, "/console/found")),
	feature("overview", nil, within(30_000, 15, get(console, "/console/overview"))),
	feature("overview, searched", nil, get(console, "/console/overview?q=room+1")),
	feature("overview, last page", nil, get(console, "/console/overview?page=1000")),
	feature("groups", nil, get(console, "/console/groups")),
	feature("export", nil, command("export"), get(console, "/console/sheet.xlsx")),
	feature("sync", nil, verb("sync", `{}`)),

	feature("set", file("hours.json", "$HOURS"), command("set hours.json"), verb("schedule", "$HOURS")),
	feature("group override", request("override", `{"group":"$GROUP","state":"auto"}`),
		command("off --group $GROUP --for 1h"), verb("override", `{"group":"$GROUP","state":"off","until":"$LATER"}`)),
	feature("lock", request("lock", `{"device":"$ID","locked":false}`), command("lock $ID"), verb("lock", `{"device":"$ID","locked":true}`)),
	feature("calendar import", file("school.json", "$CALENDAR"),
		command("calendar import school school.json"), verb("calendar", "$CALENDAR"), post(console, "/console/upload/calendar?name=school", "$CALENDAR")),
	feature("bridge restart", nil, []work{{way: mqtt, do: func(r *run) error { return r.plugs.restartBridge() }}}),
	feature("import", func(r *run) error { return r.write("site.csv", r.sheet(r.size, r.edition)) }, command("import site.csv")),
	feature("upload", nil, []work{{way: console, do: upload}}),
	feature("delete", putBack, command("delete "+id(1)), verb("delete", `{"device":"`+id(1)+`"}`)),
	feature("delete a tenth", putBack, verb("delete", "$TENTH")),

	streamed(feature("whole history", nil, command("history --limit 1000000"))),
	streamed(feature("whole history as JSON", nil, command("history --limit 1000000 --json"))),
	streamed(feature("backup", nil, command("backup backup.db"), get(console, "/console/backup"))),
	streamed(feature("restore", spareFolder, command("restore backup.db --config spare.toml"))),
)

// expand fills in the $NAMES of a command, a path or a payload.
func (r *run) expand(text string) string {
	return os.Expand(text, func(name string) string {
		return map[string]func() string{
			"ID":        r.someone,
			"GROUP":     func() string { return largeGroup },
			"TODAY":     today().String,
			"YEARAGO":   (today() - year).String,
			"LASTMONTH": func() string { return (today() - 15).String()[:len("2006-01")] },
			"LATER":     func() string { return time.Now().Add(time.Hour).Format(time.RFC3339) },
			"CALENDAR":  func() string { return calendar("school", r.edition) },
			"TENTH": func() string {
				return each(r.size/10, func(i int) string { return fmt.Sprintf(`{"device":%q}`, id(i)) })
			},
			"HOURS": func() string {
				return fmt.Sprintf(`{"device":%q,"windows":[{"days":"daily","on":"07:00","off":"19:%02d"}]}`, r.someone(), r.edition%60)
			},
		}[name]()
	})
}

func feature(name string, before step, ways ...[]work) []work {
	all := slices.Concat(ways...)
	for i := range all {
		all[i].name, all[i].before = name, before
	}
	return all
}

func streamed(all []work) []work {
	for i := range all {
		all[i].streams = true
	}
	return all
}

func within(size int, ms float64, one []work) []work {
	one[0].limitMS = map[int]float64{size: ms}
	return one
}

func command(line string) []work {
	return []work{{way: commandLine, do: func(r *run) error { return r.command(strings.Fields(r.expand(line))...) }}}
}

func get(via way, path string) []work {
	return []work{{way: via, do: func(r *run) error { return r.call(http.MethodGet, r.expand(path), "", io.Discard) }}}
}

func post(via way, path, body string) []work {
	return []work{{way: via, do: func(r *run) error { return r.post(path, r.expand(body)) }}}
}

// verb goes over HTTP, as the console's changes do too, and over MQTT.
func verb(name, payload string) []work {
	return []work{{way: httpAPI, do: request(name, payload)}, {way: mqtt, do: func(r *run) error { return r.ask(name, r.expand(payload)) }}}
}

func request(verb, payload string) step {
	return func(r *run) error { return r.post("/api/v1/"+verb, r.expand(payload)) }
}

func file(name, content string) step {
	return func(r *run) error { return r.write(name, r.expand(content)) }
}

// putBack enters the first tenth of the devices again.
func putBack(r *run) error {
	return cmp.Or(r.write("site.csv", r.sheet(r.size/10, r.edition)), r.command("import", "site.csv"))
}

// upload is a dry run and then its applying, for as many devices as the console takes.
func upload(r *run) error {
	const path = "/console/upload/sheet"
	sheet := r.sheet(min(r.size, 10_000), r.edition)
	var answer bytes.Buffer
	var shown struct{ Digest string }
	if err := cmp.Or(r.call(http.MethodPost, path, sheet, &answer), json.Unmarshal(answer.Bytes(), &shown)); err != nil {
		return err
	}
	return r.post(path+"?apply=true&shown="+shown.Digest, sheet)
}

// spareFolder makes a backup, and the folder of a stopped gateway that has the same state.
func spareFolder(r *run) error {
	spare := filepath.Join(r.Dir(), "spare")
	return cmp.Or(os.RemoveAll(spare), os.Mkdir(spare, 0o700), r.write("spare.toml", `state_dir = "spare"`),
		r.command("backup", "backup.db"), r.command("backup", "spare/copy.db"), os.Rename(spare+"/copy.db", spare+"/tapwheel.db"))
}
