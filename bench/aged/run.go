package aged

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapwheel/tapwheel/bench/wire"
)

// run is a site on a box, and the ways into it.
type run struct {
	Box
	*site
	plugs   *network
	probes  probes
	backend *wire.Client
	replies chan []byte
	token   string
	closers []func()

	edition    int     // makes each change differ from the last
	used       bool    // by a work
	restingMiB float64 // the gateway's
	leastMiB   float64 // of a command that does next to nothing
	commandMiB float64 // of the last
}

// start gives a quiet gateway. With cloud, the one broker is its cloud broker too.
func (s *site) start(cloud bool) (r *run, err error) {
	r = &run{site: s, replies: make(chan []byte, 1000)}
	if r.Box, err = s.newBox(s.seed); err != nil {
		return nil, err
	}
	r.closers = append(r.closers, r.Close)
	if err := r.connect(cloud); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *run) connect(cloud bool) (err error) {
	if r.plugs, err = connectPlugs(r.Broker(), r.size); err != nil {
		return err
	}
	r.closers = append(r.closers, r.plugs.client.Close)
	r.backend, err = r.listen("backend", prefix+"/reply", func(_ *wire.Client, m wire.Message) { r.replies <- bytes.Clone(m.Payload) })
	if err != nil {
		return err
	}
	config, devices := r.config(), r.size
	if cloud {
		config += fmt.Sprintf("[cloud]\nurl = \"mqtt://%s\"\n", r.Broker())
	}
	if r.seed == "" {
		devices = 0
	}
	if err := r.Start(config); err != nil {
		return err
	}
	if err := r.Settle(devices); err != nil {
		return err
	}
	token, err := os.ReadFile(filepath.Join(r.Dir(), "state", "token"))
	r.token = strings.TrimSpace(string(token))
	return cmp.Or(err, r.plugs.announceStrays())
}

func (r *run) listen(id, filter string, handle func(*wire.Client, wire.Message)) (*wire.Client, error) {
	client, err := wire.Dial(r.Broker(), id, 0, []string{filter}, handle)
	if err == nil {
		r.closers = append(r.closers, client.Close)
	}
	return client, err
}

// startProbed gives a gateway on which commands keep falling due.
func (s *site) startProbed() (*run, error) {
	log.Printf("aged: starting a site of %d", s.size)
	r, err := s.start(false)
	if err != nil {
		return nil, err
	}
	const lead = 400 * time.Millisecond
	r.probes.first = time.Now().Add(lead)
	_, err = r.listen("probes", prefix+"/devices/+/command", r.probes.receive)
	err = cmp.Or(err, r.post("/api/v1/schedule", each(probeCount, func(i int) string { return fmt.Sprintf(`{"device":%q,"windows":[]}`, probeID(i)) })))
	ctx, stop := context.WithCancel(context.Background())
	r.closers = append(r.closers, stop)
	go r.probes.keepBooked(ctx, r.post)
	for range 3 {
		err = cmp.Or(err, r.command("why", r.someone()))
		r.leastMiB = max(r.leastMiB, r.commandMiB)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	time.Sleep(time.Until(r.probes.due(roundEdges)))
	r.restingMiB, _ = r.MiB()
	return r, nil
}

// close takes nil too.
func (r *run) close() {
	if r != nil {
		for _, closer := range slices.Backward(r.closers) {
			closer()
		}
	}
}

// swollen says that memory left by earlier works could hide what the next one needs.
func (r *run) swollen(next work) bool {
	now, _ := r.MiB()
	return (next.streams && r.used) || now > r.restingMiB*1.5
}

func (r *run) measure(w work) (cost, error) {
	c := cost{work: w}
	var times, latenesses []float64
	for range r.runs {
		r.edition, r.used = r.edition+1, true
		if w.before != nil {
			if err := cmp.Or(w.before(r), r.calm(time.Now())); err != nil {
				return c, err
			}
		}
		if err := r.ForgetPeak(); err != nil {
			return c, err
		}
		was, _ := r.MiB()
		began := time.Now()
		if err := w.do(r); err != nil {
			return c, err
		}
		ended := time.Now()
		if err := r.calm(ended); err != nil {
			return c, err
		}
		late, err := r.probes.worst(began, time.Now())
		if err != nil {
			return c, err
		}
		_, peak := r.MiB()
		times, latenesses = append(times, ms(ended.Sub(began))), append(latenesses, ms(late))
		c.gatewayMiB, c.commandMiB = max(c.gatewayMiB, peak-was), max(c.commandMiB, r.commandMiB-r.leastMiB)
	}
	c.ms, c.lateMS = median(times), median(latenesses)
	return c, nil
}

// calm waits out what a work has set going among the plugs.
func (r *run) calm(ended time.Time) error {
	const silence = 50 * time.Millisecond
	return await("the plugs to be left alone", func() bool {
		_, last := r.plugs.news()
		return min(time.Since(last), time.Since(ended)) > silence
	})
}

func (r *run) write(name, content string) error {
	return os.WriteFile(filepath.Join(r.Dir(), name), []byte(content), 0o600)
}

func (r *run) command(args ...string) (err error) {
	r.commandMiB, err = r.Command(args...)
	return err
}

func (r *run) post(path, body string) error { return r.call(http.MethodPost, path, body, io.Discard) }

// call fails on a refusal. That of a sheet comes with the status 200.
func (r *run) call(method, path, body string, answer io.Writer) error {
	request, err := http.NewRequest(method, "http://"+r.HTTP()+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+r.token)
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	start, err := io.ReadAll(io.LimitReader(response.Body, 500))
	if err != nil || response.StatusCode != http.StatusOK || bytes.Contains(start, []byte(`"ok":false`)) {
		return cmp.Or(err, fmt.Errorf("%s got %s: %s", path, response.Status, start))
	}
	_, err = io.Copy(answer, io.MultiReader(bytes.NewReader(start), response.Body))
	return err
}

// ask sends a request over MQTT, and waits for the last page of its reply.
func (r *run) ask(verb, payload string) error {
	r.backend.Publish(prefix+"/request/"+verb, 1, []byte(payload))
	if err := r.backend.Flush(); err != nil {
		return err
	}
	for {
		select {
		case text := <-r.replies:
			var reply struct {
				OK          bool
				Page, Pages int
			}
			if json.Unmarshal(text, &reply) != nil || !reply.OK {
				return fmt.Errorf("%s got the reply %.500s", verb, text)
			}
			if reply.Page == reply.Pages {
				return nil
			}
		case <-time.After(patience):
			return fmt.Errorf("%s got no reply", verb)
		}
	}
}
