//go:build slow

package report

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/pawl/pawl/internal/testtool"
)

// A tab is Chromium, with a server that has one page for it.
type tab struct {
	*testing.T
	ctx    context.Context
	url    string
	page   *atomic.Value
	others *atomic.Int32 // requests for anything else
}

func openTab(t *testing.T) tab {
	b := tab{T: t, page: new(atomic.Value), others: new(atomic.Int32)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			b.others.Add(1)
		}
		_, _ = io.WriteString(w, b.page.Load().(string))
	}))
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	// Chromium's own sandbox cannot start as root.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testtool.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.url = server.URL
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b, chromedp.Do(b.ctx, steps...))
}

func (b tab) show(page string, width int64, scheme string) {
	b.page.Store(page)
	b.do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	check(b, err)
	b.do(chromedp.Navigate(b.url))
}

// holds checks a JavaScript condition, in which all(SELECTOR) is an array of elements.
func (b tab) holds(condition string) {
	b.Helper()
	ok, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`(all => `+condition+`)(s => [...document.querySelectorAll(s)])`))
	if check(b, err); !ok {
		b.Errorf("this does not hold: %s", condition)
	}
}

const openAll = `all('details').every(d => d.open = true)`

// shoot saves what is on the screen, if SCREENSHOTS names a folder.
func (b tab) shoot(name string, shot chromedp.Action[[]byte]) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		data, err := chromedp.Run(b.ctx, shot)
		check(b, err)
		check(b, os.WriteFile(filepath.Join(dir, name+".png"), data, 0o644))
	}
}

func TestInChromium(t *testing.T) {
	b, small := openTab(t), pageOf(t, save(t, large(t, 9, 8)))
	run := func(name string, test func(tab)) {
		t.Run(name, func(t *testing.T) { b.T = t; test(b) })
	}
	run("light and dark", func(b tab) {
		for scheme, colour := range map[string]string{"light": "rgb(246, 246, 243)", "dark": "rgb(17, 20, 23)"} {
			b.show(small, 1280, scheme)
			b.holds(`getComputedStyle(document.body).backgroundColor == '` + colour + `'`)
			b.holds(`all('.panel svg').length == 4`)
			b.holds(`new Set(all('.legend i').map(i => getComputedStyle(i, '::after').maskImage)).size == 6`)
			b.shoot(scheme, chromedp.FullScreenshot(100))
		}
	})
	run("keyboard", func(b tab) {
		b.show(small, 1280, "light")
		b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Enter))
		b.holds(`all('.claim').map(c => +c.open).join('') == '100000000'`)
		b.shoot("open", chromedp.FullScreenshot(100))
	})
	run("phone", func(b tab) {
		b.show(small, 360, "light")
		b.shoot("phone", chromedp.FullScreenshot(100))
		b.holds(openAll)
		b.shoot("phone-open", chromedp.FullScreenshot(100))
		b.holds(`document.documentElement.scrollWidth <= 360 && all('.claim').every(c => c.scrollWidth <= c.clientWidth)`)
	})
	run("text stays text", func(b tab) {
		b.show(pageOf(b, save(b, marked(b))), 1280, "light")
		b.holds(openAll)
		b.do(chromedp.ScrollIntoView(chromedp.CSS("img")))
		b.do(chromedp.Poll[chromedp.Void](`document.images[0].naturalWidth == 640`))
		b.holds(`document.title != 'ran' && all('script, #planted').length == 0 && document.images.length == 1`)
		b.shoot("marked", chromedp.FullScreenshot(100))
	})
	run("the policy stops what escaping would miss", func(b tab) {
		b.show(small+markupText, 1280, "light")
		b.holds(`document.title != 'ran' && all('script, #planted').length == 2`)
	})
	run("500 claims by 100 loops", func(b tab) {
		page := pageOf(b, save(b, large(b, 500, 100)))
		b.show(page, 1280, "light")
		b.holds(`all('.claim').length == 500`)
		// The cells of loops 1 to 100 fill a row in proportion.
		b.holds(`all('.claim:first-of-type summary i').every(i => Math.abs(i.offsetWidth - i.parentNode.offsetWidth * i.classList[1].slice(1) / 100) <= 1)`)
		b.do(chromedp.EmulateViewport(1280, 1700))
		b.shoot("large", chromedp.CaptureScreenshot())
		b.do(chromedp.EmulateViewport(360, 2400))
		b.holds(`document.documentElement.scrollWidth <= 360`)
		b.shoot("large-phone", chromedp.CaptureScreenshot())
	})
	if n := b.others.Load(); n > 0 {
		t.Errorf("the pages asked for %d other files", n)
	}
}
