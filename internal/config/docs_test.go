package config

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestTheManualShowsTheDefaults(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	got, err := Parse("the example", []byte(example))
	if want := Default(); err != nil || example == "" || got.Limits != want.Limits || got.Merge != want.Merge || !reflect.DeepEqual(got.Rules(), want.Rules()) {
		t.Errorf("got %+v, %v", got, err)
	}
}
