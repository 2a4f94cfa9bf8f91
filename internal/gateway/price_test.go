package gateway

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/testtool"
)

func TestListPricesMatchThePinnedCatalogue(t *testing.T) {
	type cost struct {
		Input, Output, CacheRead, CacheWrite float64
		InputTokensAbove                     int64
		Tiers                                []cost
	}
	price := func(c cost) config.Price { return perMillion(c.Input, c.Output, c.CacheRead, c.CacheWrite) }
	catalogue := map[string][]tariff{}
	for _, api := range []API{Anthropic, OpenAI} {
		data, err := os.ReadFile(testtool.File(t, "node_modules/@earendil-works/pi-ai/dist/providers/data/"+string(api)+".json"))
		var wires map[string]map[string]struct {
			ID   string
			Cost cost
		}
		if err != nil || json.Unmarshal(data, &wires) != nil {
			t.Fatalf("the catalogue for %s cannot be read: %v", api, err)
		}
		for _, models := range wires {
			for _, m := range models {
				listed := tariff{short: price(m.Cost)}
				for _, tier := range m.Cost.Tiers {
					listed.above, listed.long = tier.InputTokensAbove, price(tier)
				}
				catalogue[m.ID] = append(catalogue[m.ID], listed)
			}
		}
	}
	for name, ours := range listPrices {
		if !slices.Contains(catalogue[name], ours) {
			t.Errorf("%s costs %+v here, and %+v in the catalogue", name, ours, catalogue[name])
		}
	}
}

func TestPrices(t *testing.T) {
	configured := map[string]config.Price{"mine": {Input: 1, Output: 2}, "free": {}, "gpt-5.5": {}, "gpt-5.5-2026-04-23": {}}
	for _, c := range []struct {
		model    string
		operator bool
		usage    usage
		usd      float64
		unpriced bool
	}{
		{model: "claude-haiku-4-5-20251001", usage: usage{1e6, 1e6, 1e6, 1e6, 1e6}, usd: 1 + 0.1 + 1.25 + 2 + 5},
		{model: "gpt-5.5-2026-04-23", usage: usage{input: 1e5}, usd: 0.5},
		{model: "gpt-5.5", usage: usage{input: 1e6}, usd: 10},
		{model: "gpt-5.5", operator: true, usage: usage{input: 1e6}},
		{model: "mine", usage: usage{cacheRead: 1e6, output: 1e6}, usd: 3},
		{model: "free", usage: usage{input: 1}},
		{model: "claude-sonnet-5-99", usage: usage{input: 1}, unpriced: true},
	} {
		settings := config.Config{Prices: configured}
		if c.operator {
			settings = settings.AsOperator()
		}
		got := readPrices(settings).cost(c.usage, c.model)
		if math.Abs(got.USD-c.usd) > 1e-9 || got.Unpriced != c.unpriced {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestCacheWritesAreToldApart(t *testing.T) {
	for reply, want := range map[string]usage{
		`{"usage":{"input_tokens":1,"cache_creation_input_tokens":30,"cache_creation":{"ephemeral_1h_input_tokens":20},"output_tokens":4}}`: {1, 0, 10, 20, 4},
		`{"usage":{"input_tokens":31,"input_tokens_details":{"cached_tokens":20,"cache_write_tokens":10},"output_tokens":4}}`:               {1, 20, 10, 0, 4},
	} {
		m := &meter{started: true}
		_, _ = m.Write([]byte(reply))
		if m.end(); m.usage() != want {
			t.Errorf("%s: got %+v", reply, m.usage())
		}
	}
}
