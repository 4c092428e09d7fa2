package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// browser is a tab of headless Chromium, the size of a small phone. Any error
// in its console fails the test; that includes a breach of the content policy.
type browser struct {
	t   *testing.T
	ctx context.Context
}

// openBrowser takes words of the console errors that the test causes on purpose.
func openBrowser(t *testing.T, language string, intended ...string) browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		mqtttest.Lacks(t, "chromium is not installed")
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.Flag("accept-lang", language), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Env("TZ=America/Denver", "LANGUAGE=en_US"), // the zone is not the gateway's; times are typed with AM and PM
	}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage") {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, end := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
	next:
		for m, err := range messages {
			if err != nil || t.Context().Err() != nil { // the gateway may stop before the tab closes
				return
			}
			for _, words := range intended {
				if strings.Contains(m.Text, words) {
					continue next
				}
			}
			if m.Type == chromedp.ConsoleError || m.Type == chromedp.ConsoleException {
				t.Errorf("the page logged %s (%s)", m.Text, m.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		end()
		listening.Wait()
	})
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(360, 740))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

// until waits for a JavaScript condition, across the loading of pages.
func (b browser) until(format string, args ...any) {
	b.t.Helper()
	condition := fmt.Sprintf(format, args...)
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ticks := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-ticks {
		if holds, _ := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); holds {
			return
		}
	}
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	b.t.Fatalf("never true: %s\nthe page says:\n%s", condition, text)
}

// sees waits for an element to have all of the words, on a page that does not scroll sideways.
func (b browser) sees(selector string, words ...string) {
	b.t.Helper()
	condition := "!e.closest('[inert]') && document.documentElement.scrollWidth <= innerWidth"
	for _, word := range words {
		condition += fmt.Sprintf(" && e.innerText.includes(%q)", word)
	}
	b.until("[...document.querySelectorAll(%q)].some((e) => %s)", selector, condition)
}

// keys types into an element.
func (b browser) keys(selector, keys string) {
	b.t.Helper()
	b.until("(document.querySelector(%[1]q).focus(), document.activeElement.matches(%[1]q))", selector)
	b.do(chromedp.KeyEvent(keys))
}

// press follows a link or presses a button, by keyboard.
func (b browser) press(selector string) {
	b.t.Helper()
	b.keys(selector, "\r")
}

func (b browser) upload(path string) {
	b.t.Helper()
	b.sees("[type=file]")
	b.do(chromedp.SetUploadFiles("[type=file]", []string{path}))
}
