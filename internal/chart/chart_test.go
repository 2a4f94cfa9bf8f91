package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"
)

type picture struct {
	Label string   `xml:"aria-label,attr"`
	Texts []string `xml:"text"`
	Paths []struct {
		D      string `xml:"d,attr"`
		Dashes string `xml:"stroke-dasharray,attr"`
	} `xml:"path"`
	Bands []struct {
		Points string `xml:"points,attr"`
	} `xml:"polygon"`
}

func draw(t *testing.T, l Lines) (p picture) {
	t.Helper()
	svg := l.SVG()
	if err := xml.Unmarshal([]byte(svg), &p); err != nil || strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
		t.Fatalf("not a sound drawing (%v): %s", err, svg)
	}
	return p
}

func (p picture) lines() (paths, dashes []string) {
	for _, path := range p.Paths {
		if path.Dashes != "" {
			paths, dashes = append(paths, strings.TrimSpace(path.D)), append(dashes, path.Dashes)
		}
	}
	return paths, dashes
}

func one(points ...Point) []Series { return []Series{{Points: points}} }

func TestAxesTakeInEverything(t *testing.T) {
	for want, l := range map[string]Lines{
		"0 1":                  {Whole: true},
		"0 1 7":                {Whole: true, Series: one(Point{X: 7})},
		"0 0.1 0.2 0.3 1 2":    {Series: one(Point{X: 1, Y: .1}, Point{X: 2, Y: .1 + .2})},
		"0 2 4 6 8 10 1":       {Top: 10, Series: one(Point{X: 1, Y: 3})},
		"-10 0 10 20 30 1":     {Series: one(Point{X: 1, Y: 3, Low: -4, High: 27})},
		"0 1 20 40 60 80 100":  {Whole: true, Series: one(Point{X: 1}, Point{X: 100, Y: math.Inf(1)})},
		"0 20 40 60 80 0 1 2 ": {Series: one(Point{Y: 61}, Point{X: 2})},
	} {
		if got := draw(t, l).Texts; !slices.Equal(got[:len(got)-1], strings.Fields(want)) {
			t.Errorf("the ticks are %q, want %s", got, want)
		}
	}
}

func TestUnknownValueBreaksTheLine(t *testing.T) {
	paths, _ := draw(t, Lines{Width: 137, Height: 146, Series: one(Point{X: 0}, Point{X: 1, Y: 5}, Point{X: 2, Y: math.NaN()}, Point{X: 4, Y: 2})}).lines()
	if want := []string{"M23.0,110.0 48.0,10.0 M123.0,70.0"}; !slices.Equal(paths, want) {
		t.Errorf("the line is %q, want %q", paths, want)
	}
}

func TestSpreadIsABand(t *testing.T) {
	p := draw(t, Lines{Width: 137, Height: 146, Series: append(one(Point{X: 0, Y: 2, Low: 1, High: 5}, Point{X: 1, Y: 3}), one(Point{Y: 1})...)})
	if want := "23.0,10.0 123.0,50.0 123.0,50.0 23.0,90.0"; len(p.Bands) != 1 || p.Bands[0].Points != want {
		t.Errorf("the bands are %q, want %q", p.Bands, want)
	}
	if _, dashes := p.lines(); dashes[0] == dashes[1] {
		t.Error("two series differ only in colour")
	}
}

func TestTextStaysText(t *testing.T) {
	const text = `"><b>&amp;`
	p := draw(t, Lines{Title: text, XLabel: text, Series: []Series{{Name: text, Colour: text}}, Format: func(float64) string { return text }})
	if p.Label != text || !slices.Equal(slices.Compact(p.Texts), []string{text}) {
		t.Errorf("the text came back as %q and %q", p.Label, p.Texts)
	}
}
