//go:build e2e

package browser_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/driftrules/driftrules/internal/job/audit"
	"github.com/driftrules/driftrules/internal/testutil"
	"github.com/driftrules/driftrules/internal/testutil/fleet"
)

var picture = flag.String("picture", "", "write the manual's picture of the page to this file")

const (
	shownNames = `[...document.querySelectorAll("#fleet > tbody")].filter((app) => app.checkVisibility()).map((app) => app.dataset.name)`
	openText   = `[...document.querySelectorAll(".details")].filter((row) => row.checkVisibility()).map((row) => row.innerText).join()`
)

// lowestContrast is WCAG's ratio for the text that is hardest to read. A canvas mixes the translucent backgrounds.
const lowestContrast = `(() => {
	const canvas = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
	const paint = (color) => {
		canvas.fillStyle = color;
		canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((v) => v > 10 ? ((v / 255 + 0.055) / 1.055) ** 2.4 : v / 3294);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const paintBehind = (e) => (e === document.body || paintBehind(e.parentElement), paint(getComputedStyle(e).backgroundColor));
	const hasText = (e) => e.checkVisibility() && [...e.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
	return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((e) => {
		const back = paintBehind(e), front = paint(getComputedStyle(e).color);
		return Math.max(back / front, front / back);
	}));
})()`

func TestPageWorksWithAKeyboard(t *testing.T) {
	b := open(t, fleet.Example(t))
	b.want(shownNames+".slice(0, 2)", "checkout-prod,gateway")
	b.want(openText, "")

	b.tabTo(`a[href="#app-checkout-prod"]`)
	b.press(kb.Enter)
	b.want("document.activeElement.textContent", "checkout-prod")
	b.want(openText+`.includes('"shop/web:debug"')`, "true")
	b.press(" ")
	b.want(openText+` + document.activeElement.ariaExpanded`, "false")

	b.run(chromedp.Focus(`a[href="#map"]`, chromedp.ByQuery))
	b.press(kb.Enter)
	b.tabTo(`.map [data-project=payments][data-kind=Secret]`)
	b.press(kb.Enter)
	b.want(shownNames, "invoices,ledger-dev,ledger-prod,refunds")
	b.press("LEDGER password")
	b.want(shownNames, "ledger-dev,ledger-prod")

	b.tabTo("[type=reset]")
	b.press(kb.Enter)
	b.want(`document.querySelector("output").value`, "30 of 30 shown")
	b.tabTo("[data-column=name] button")
	b.press(kb.Enter)
	b.want(shownNames+".slice(0, 2)", "alerts,backups")
	b.press(kb.Enter)
	b.want(shownNames+".slice(0, 2)", "wishlist,warehouse")

	b.run(chromedp.Focus("[name=having]", chromedp.ByQuery))
	b.press("Dead")
	b.want(shownNames, "wishlist,search,dns,blog,backups")

	for _, name := range []string{"light", "dark"} {
		b.prefer(name)
		b.want(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`, fmt.Sprint(name == "dark"))
		b.value(`document.querySelector("#fleet").classList.remove("scripted") + document.forms[0].reset()`)
		if ratio, _ := strconv.ParseFloat(b.value(lowestContrast), 64); ratio < 4.5 {
			t.Errorf("in %s some text has a contrast of %.2f, and WCAG asks for 4.5", name, ratio)
		}
	}
	b.run(chromedp.EmulateViewport(390, 800))
	b.want("document.documentElement.scrollWidth", "390")
}

func TestPageOfAThousandApplications(t *testing.T) {
	const markup = `</td></script><img src=x onerror="document.title='taken'">{{.}}`
	apps := fleet.Audit(t, nil, fleet.App{
		Name: "odd", Project: markup, Synced: fleet.Deployment + fleet.Secret,
		Entries: fmt.Sprintf("[{group: '*', kind: '*', jsonPointers: [/spec, /data, %q]}]", markup),
		Edits: []fleet.Edit{
			fleet.ContainerEdit(markup, fmt.Sprintf("image: %q", "\u202e"+markup)),
			{Manager: "rotator", Kind: "Secret", Fields: "data: {password: hunter2=}"},
		},
	}).Applications
	example := fleet.Example(t).Applications
	for i := range 999 {
		app := example[i%len(example)]
		app.Name, app.Project = fmt.Sprint("app-", i), fmt.Sprint("team-", i%47)
		apps = append(apps, app)
	}
	slices.Reverse(apps)
	b := open(t, audit.Join(apps))
	b.want(shownNames+".length", "1000")
	b.want(`document.querySelector(".map tbody tr:last-child th").textContent`, "Other projects")
	b.want(`[...document.querySelectorAll(".map span.hidden")].reduce((sum, cell) => sum + Number(cell.textContent), 0)`,
		b.value(`document.querySelector(".totals .hidden").textContent`))

	b.run(chromedp.Click("[data-column=name] button", chromedp.ByQuery))
	b.want(shownNames+".slice(9, 11)", "app-9,app-10")
	b.run(chromedp.SendKeys("[name=text]", "onerror", chromedp.ByQuery), chromedp.Click("#app-odd button", chromedp.ByQuery))
	b.want(shownNames, "odd")
	b.want(fmt.Sprintf("%s.includes(%q)", openText, "set by "+markup), "true")
	b.want(openText+`.includes("\\u202e</td>") && `+openText+`.includes("*** (live)")`, "true")
	b.want(`[document.images.length, document.scripts.length, document.documentElement.outerHTML.includes("hunter2")]`, "0,1,false")
}

func TestPicture(t *testing.T) {
	if *picture == "" {
		t.Skip("make picture runs it")
	}
	b := open(t, fleet.Example(t))
	height, err := strconv.ParseInt(b.value(`document.querySelector("#drift").offsetTop`), 10, 64)
	testutil.Must(t, err)
	var image []byte
	b.run(chromedp.EmulateViewport(1280, height), chromedp.CaptureScreenshot(&image))
	testutil.Must(t, os.WriteFile(*picture, image, 0o644))
}
