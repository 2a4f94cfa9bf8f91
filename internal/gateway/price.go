package gateway

import (
	"cmp"
	"maps"
	"regexp"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
)

// A tariff is a model's price. Some charge more for the whole of a request whose prompt is above a size.
type tariff struct {
	short, long config.Price
	above       int64
}

type prices map[string]tariff

// listPrices are the makers' own. TestListPricesMatchThePinnedCatalogue holds them to the table that Pi ships.
var listPrices = prices{
	"claude-fable-5":    {short: perMillion(10, 50, 1, 12.5)},
	"claude-fable-5-1":  {short: perMillion(10, 50, 0.25, 12.5)},
	"claude-fable-5-2":  {short: perMillion(8, 40, 0.2, 10)},
	"claude-haiku-4-5":  {short: perMillion(1, 5, 0.1, 1.25)},
	"claude-haiku-5-5":  {short: perMillion(0.1, 0.5, 0.01, 0.125), above: 100_000, long: perMillion(0.5, 2.5, 0.05, 0.625)},
	"claude-opus-4-5":   {short: perMillion(5, 25, 0.5, 6.25)},
	"claude-opus-4-6":   {short: perMillion(5, 25, 0.5, 6.25)},
	"claude-opus-4-7":   {short: perMillion(5, 25, 0.5, 6.25)},
	"claude-opus-4-8":   {short: perMillion(5, 25, 0.5, 6.25)},
	"claude-opus-5":     {short: perMillion(5, 25, 0.5, 6.25)},
	"claude-opus-5-5":   {short: perMillion(4, 20, 0.2, 5)},
	"claude-opus-5-6":   {short: perMillion(4, 20, 0.2, 5)},
	"claude-sonnet-4-6": {short: perMillion(3, 15, 0.3, 3.75)},
	"claude-sonnet-5":   {short: perMillion(2, 10, 0.2, 2.5)},
	"claude-sonnet-5-5": {short: perMillion(2, 10, 0.1, 2.5)},
	"claude-sonnet-5-6": {short: perMillion(2, 10, 0.1, 2.5)},
	"gpt-4.1":           {short: perMillion(2, 8, 0.5, 0)},
	"gpt-4.1-mini":      {short: perMillion(0.4, 1.6, 0.1, 0)},
	"gpt-5.1":           {short: perMillion(1.25, 10, 0.125, 0)},
	"gpt-5.2":           {short: perMillion(1.75, 14, 0.175, 0)},
	"gpt-5.3-codex":     {short: perMillion(1.75, 14, 0.175, 0)},
	"gpt-5.4":           {short: perMillion(2.5, 15, 0.25, 0), above: 272_000, long: perMillion(5, 22.5, 0.5, 0)},
	"gpt-5.4-mini":      {short: perMillion(0.75, 4.5, 0.075, 0)},
	"gpt-5.4-nano":      {short: perMillion(0.2, 1.25, 0.02, 0)},
	"gpt-5.5":           {short: perMillion(5, 30, 0.5, 0), above: 272_000, long: perMillion(10, 45, 1, 0)},
	"gpt-5.6-luna":      {short: perMillion(0.2, 1.2, 0.02, 0.25), above: 272_000, long: perMillion(0.4, 1.8, 0.04, 0.5)},
	"gpt-5.6-sol":       {short: perMillion(4, 20, 0.4, 5), above: 272_000, long: perMillion(8, 30, 0.8, 10)},
	"gpt-5.6-terra":     {short: perMillion(2, 12, 0.2, 2.5), above: 272_000, long: perMillion(4, 18, 0.4, 5)},
	"gpt-6-astra":       {short: perMillion(10, 50, 1, 12.5), above: 272_000, long: perMillion(20, 75, 2, 25)},
	"gpt-6-luna":        {short: perMillion(0.1, 0.5, 0.01, 0.125), above: 272_000, long: perMillion(0.2, 0.75, 0.02, 0.25)},
	"gpt-6-sol":         {short: perMillion(2, 10, 0.2, 2.5), above: 272_000, long: perMillion(4, 15, 0.4, 5)},
	"gpt-6.1-sol":       {short: perMillion(2, 10, 0.1, 2.5), above: 272_000, long: perMillion(4, 15, 0.2, 5)},
	"gpt-6.1-terra":     {short: perMillion(1, 5, 0.05, 1.25), above: 272_000, long: perMillion(2, 7.5, 0.1, 2.5)},
	"gpt-6.2-astra":     {short: perMillion(8, 40, 0.4, 10), above: 272_000, long: perMillion(16, 60, 0.8, 20)},
	"gpt-6.2-sol":       {short: perMillion(2, 10, 0.1, 2.5), above: 272_000, long: perMillion(4, 15, 0.2, 5)},
	"gpt-6.3-astra":     {short: perMillion(8, 40, 0.4, 10), above: 272_000, long: perMillion(16, 60, 0.8, 20)},
}

func perMillion(input, output, cacheRead, cacheWrite float64) config.Price {
	return config.Price{Input: input, Output: output, CacheRead: cacheRead, CacheWrite: cacheWrite}
}

// readPrices adds the configured prices. A repository cannot replace a list price, which would lift the limit on dollars.
func readPrices(c config.Config) prices {
	all := maps.Clone(listPrices)
	for model, price := range c.Prices {
		if _, listed := listPrices.find(model); !listed {
			all[model] = tariff{short: price}
		}
	}
	if c.Operator != nil {
		for model, price := range c.Operator.Prices {
			all[model] = tariff{short: price}
		}
	}
	return all
}

var snapshotDate = regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`)

func (p prices) find(names ...string) (tariff, bool) {
	for _, name := range names {
		for _, name := range []string{name, snapshotDate.ReplaceAllString(name, "")} {
			if t, ok := p[name]; ok {
				return t, true
			}
		}
	}
	return tariff{}, false
}

// cost prices usage by the first of a model's names that has a price.
func (p prices) cost(u usage, names ...string) goal.Spend {
	t, known := p.find(names...)
	price := t.short
	if t.above > 0 && u.prompt() > t.above {
		price = t.long
	}
	write := cmp.Or(price.CacheWrite, price.Input)
	millionths := float64(u.input)*price.Input + float64(u.output)*price.Output + float64(u.cacheRead)*cmp.Or(price.CacheRead, price.Input) +
		float64(u.cacheWrite)*write + float64(u.hourWrite)*max(write, 2*price.Input)
	return goal.Spend{Tokens: u.prompt() + u.output, USD: millionths / 1e6, Unpriced: !known}
}
