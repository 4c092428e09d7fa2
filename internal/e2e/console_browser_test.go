package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tapwheel/tapwheel/internal/mqtttest"
)

// browser is a tab of headless Chromium, the size of a small phone. Any error
// in its console fails the test; that includes a breach of the content policy.
type browser struct {
	t   *testing.T
	ctx context.Context
}

var closeChromium = func() {}

// chromium is started once, by the first test that needs it.
var chromium = sync.OnceValues(func() (context.Context, error) {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WSURLReadTimeout(patience),
		chromedp.Env("TZ=America/Denver", "LANGUAGE=en_US"), // the zone is not the gateway's; times are typed with AM and PM
		// Each window would draw the browser's own toolbar as web pages, which cost more than the console.
		chromedp.Flag("disable-features", "InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"),
	}
	for flag := range strings.FieldsSeq("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync disable-dev-shm-usage") {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, end := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, _ := chromedp.NewContext(allocator)
	closeChromium = end
	return ctx, chromedp.Do(ctx)
})

// openBrowser takes words of the console errors that the test causes on purpose.
// The tab has a window, cookies and storage of its own.
func openBrowser(t *testing.T, language string, intended ...string) browser {
	if _, err := exec.LookPath("chromium"); err != nil {
		mqtttest.Lacks(t, "chromium is not installed")
	}
	// Any action may overtake the refresh after the last. The page then reads again, and sends it again.
	intended = append(intended, "status of 409")
	shared, err := chromium()
	if err != nil {
		t.Fatal(err)
	}
	ctx, closeTab := chromedp.NewContext(shared, chromedp.WithNewBrowserContext())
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
		listening.Wait()
	})
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(360, 740))
	_, spoken := chromedp.Call(ctx, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Chromium", AcceptLanguage: language})
	_, focused := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	if err := errors.Join(spoken, focused); err != nil {
		t.Fatal(err)
	}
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
	for _, key := range keys { // each has its own patience
		b.do(chromedp.KeyEvent(string(key)))
	}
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
