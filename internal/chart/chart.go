// Package chart draws line charts as SVG that needs no script and no style sheet.
//
// Text and axes take the colour of the text round them, so one drawing serves light and dark pages.
// Series differ in dashes and markers as well as in colour.
package chart

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
)

// A Point is one value. Low and High, if they differ, are its spread.
type Point struct{ X, Y, Low, High float64 }

func (p Point) spreads() bool { return p.Low != p.High }

// unknown reports whether the point has no place on a chart.
func (p Point) unknown() bool {
	sum := p.X + p.Y + p.Low + p.High
	return math.IsNaN(sum) || math.IsInf(sum, 0)
}

// A Series is one line, with its points in order of X. A point whose Y is NaN is unknown, and breaks the line.
type Series struct {
	Name   string
	Points []Point
	Colour string // any CSS colour; by default one that shows on both white and black
}

// Lines is a line chart. Its X axis is marked at whole numbers, and its Y axis takes in zero.
type Lines struct {
	Title         string // what a screen reader says for it
	XLabel        string
	Series        []Series
	Top           float64              // the Y axis reaches at least this
	Whole         bool                 // the Y axis is marked at whole numbers only
	Format        func(float64) string // writes a Y value; by default to six digits
	Width, Height float64              // without the legend; by default 340 by 170
}

const (
	fontSize  = 12
	charWidth = 7  // a generous mean at that size
	maxMarked = 20 // the most points of a line that get a marker each
)

// A pen is how one series is drawn. Its marker is a path from the point.
type pen struct{ colour, dashes, marker string }

var pens = []pen{
	{"#3b82d6", "none", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"},
	{"#cf7016", "6 4", "m-3-3h6v6h-6z"},
	{"#1f9a70", "1 4", "m0-4.5l4 7.5h-8z"},
	{"#a768d4", "9 4 1 4", "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z"},
	{"#d6567e", "12 4", "m0 4.5l4-7.5h-8z"},
	{"#7d8590", "3 4", "m-1.5-4h3v2.5h2.5v3h-2.5v2.5h-3v-2.5h-2.5v-3h2.5z"},
}

// SVG returns the chart as one element, for a page or a file of its own. All text in it is escaped.
func (l Lines) SVG() string {
	l.Width, l.Height = cmp.Or(l.Width, 340), cmp.Or(l.Height, 170)
	if l.Format == nil {
		l.Format = func(y float64) string { return fmt.Sprintf("%.6g", y) }
	}
	d := &drawing{Lines: l}
	d.axes()
	for i, s := range slices.Backward(l.Series) { // The first ends on top.
		d.line(s, d.pen(i))
	}
	height := d.legend()
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" role="img" aria-label="%s" font-family="system-ui, sans-serif" font-size="%d" fill="currentColor" stroke-linecap="round" stroke-linejoin="round">%s</svg>`,
		l.Width, height, html.EscapeString(l.Title), fontSize, d.out.String())
}

type drawing struct {
	Lines
	x, y axis
	out  strings.Builder
}

func (d *drawing) pen(series int) pen {
	p := pens[series%len(pens)]
	p.colour = html.EscapeString(cmp.Or(d.Series[series].Colour, p.colour))
	return p
}

func (d *drawing) text(x, y float64, anchor, s string) {
	fmt.Fprintf(&d.out, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, html.EscapeString(s))
}

func textWidth(s string) float64 { return float64(len([]rune(s))) * charWidth }

func (d *drawing) axes() {
	d.x, d.y = d.ranges()
	for _, tick := range d.y.ticks {
		d.x.from = max(d.x.from, textWidth(d.Format(tick))+16)
	}
	d.x.to, d.y.from, d.y.to = d.Width-14, d.Height-36, 10
	for _, tick := range d.y.ticks {
		fmt.Fprintf(&d.out, `<path d="M%.1f %.1fH%g" stroke="currentColor" opacity=".2"/>`, d.x.from-8, d.y.at(tick), d.Width-4)
		d.text(d.x.from-13, d.y.at(tick)+4, "end", d.Format(tick))
	}
	for _, tick := range d.x.ticks {
		d.text(d.x.at(tick), d.Height-18, "middle", fmt.Sprintf("%.0f", tick))
	}
	d.text((d.x.from+d.x.to)/2, d.Height-3, "middle", d.XLabel)
}

func (d *drawing) line(s Series, p pen) {
	var line, markers strings.Builder
	for _, points := range stretches(s.Points) {
		d.spread(points, p)
		for i, point := range points {
			at := d.place(point.X, point.Y)
			if i == 0 {
				line.WriteString("M")
			}
			line.WriteString(at + " ")
			if len(s.Points) <= maxMarked || i == len(points)-1 {
				markers.WriteString("M" + at + p.marker)
			}
		}
	}
	d.stroke(line.String(), markers.String(), p)
}

func (d *drawing) place(x, y float64) string { return fmt.Sprintf("%.1f,%.1f", d.x.at(x), d.y.at(y)) }

func (d *drawing) stroke(line, markers string, p pen) {
	fmt.Fprintf(&d.out, `<path d="%s" fill="none" stroke="%s" stroke-width="2" stroke-dasharray="%s"/><path d="%s" fill="%[2]s"/>`, line, p.colour, p.dashes, markers)
}

// spread shades the band round a stretch of line. Its outline keeps the spread of a lone point visible.
func (d *drawing) spread(points []Point, p pen) {
	if !slices.ContainsFunc(points, Point.spreads) {
		return
	}
	corners := make([]string, 2*len(points))
	for i, point := range points {
		if !point.spreads() {
			point.Low, point.High = point.Y, point.Y
		}
		corners[i], corners[len(corners)-1-i] = d.place(point.X, point.High), d.place(point.X, point.Low)
	}
	fmt.Fprintf(&d.out, `<polygon points="%s" fill="%s" stroke="%[2]s" stroke-width="3" opacity=".2"/>`, strings.Join(corners, " "), p.colour)
}

// legend names the series below the chart, and returns the height of the whole.
func (d *drawing) legend() float64 {
	const sample, row = 32, 18
	x, y := d.Width, d.Height
	for i, s := range d.Series {
		if s.Name == "" {
			continue
		}
		width := sample + textWidth(s.Name) + 12
		if x+width > d.Width {
			x, y = 2, y+row
		}
		d.stroke(fmt.Sprintf("M%g %gh26", x, y-6), fmt.Sprintf("M%g %g%s", x+13, y-6, d.pen(i).marker), d.pen(i))
		d.text(x+sample, y-2, "start", s.Name)
		x += width
	}
	return y + 2
}

// stretches splits points at those that are unknown.
func stretches(points []Point) [][]Point {
	var found [][]Point
	for i, p := range points {
		if p.unknown() {
			continue
		}
		if i == 0 || points[i-1].unknown() {
			found = append(found, nil)
		}
		found[len(found)-1] = append(found[len(found)-1], p)
	}
	return found
}
