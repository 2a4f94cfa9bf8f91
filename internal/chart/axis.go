package chart

import "math"

// An axis maps the values from low to high onto the drawing.
type axis struct {
	low, high float64
	from, to  float64
	ticks     []float64
}

func (a axis) at(value float64) float64 {
	if a.high == a.low {
		return (a.from + a.to) / 2
	}
	return a.from + (value-a.low)/(a.high-a.low)*(a.to-a.from)
}

// ranges returns axes that take in every point and spread. The Y axis ends on a tick.
func (l Lines) ranges() (x, y axis) {
	x, y = axis{low: math.Inf(1), high: math.Inf(-1)}, axis{high: l.Top}
	for _, s := range l.Series {
		for _, p := range s.Points {
			if !(Point{X: p.X}).unknown() {
				x.low, x.high = min(x.low, p.X), max(x.high, p.X)
			}
			if !p.unknown() {
				y.low, y.high = min(y.low, p.Y, p.Low), max(y.high, p.Y, p.High)
			}
		}
	}
	if x.low <= x.high {
		x.mark(step(x.high-x.low, true))
	}
	if y.high == y.low {
		y.high = 1
	}
	size := step(y.high-y.low, l.Whole)
	y.low, y.high = math.Floor(y.low/size+slack)*size, math.Ceil(y.high/size-slack)*size
	y.mark(size)
	return x, y
}

// slack keeps rounding errors from adding a tick or dropping one.
const slack = 1e-9

func (a *axis) mark(step float64) {
	for n := int64(math.Ceil(a.low/step - slack)); float64(n) <= a.high/step+slack; n++ {
		a.ticks = append(a.ticks, float64(n)*step)
	}
}

// step returns the least round number that covers a span in five steps.
func step(span float64, whole bool) float64 {
	rough := span / 5
	if whole && rough <= 1 {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, times := range []float64{1, 2, 5} {
		if times*power >= rough*(1-slack) {
			return times * power
		}
	}
	return 10 * power
}
