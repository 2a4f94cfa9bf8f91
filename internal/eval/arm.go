package eval

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl/pawl/internal/config"
	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/run"
	"github.com/pawl/pawl/internal/spec"
	"github.com/pawl/pawl/schemas"
)

// DefaultArms are the published comparison: no protocol, the loop, and the loop less each of its parts.
const DefaultArms = "plain,continue,loop,no-plan-updates,no-evidence,no-warm-start"

// An arm is one way to work on a task.
type arm struct {
	name   string
	solo   bool // an agent with no protocol, called once for each loop that the limit allows
	config config.Config
}

func loadArms(o run.Options, names []string, loops int) ([]arm, error) {
	var arms []arm
	for _, name := range names {
		a, err := loadArm(o, strings.TrimSpace(name), loops)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(arms, func(other arm) bool { return other.name == a.name }) {
			return nil, run.Invalid("two arms are called %s; name each once, and give files different names", a.name)
		}
		arms = append(arms, a)
	}
	if len(arms) == 0 {
		return nil, run.Invalid("--arms is empty; name at least one, such as loop")
	}
	return arms, nil
}

func loadArm(o run.Options, name string, loops int) (a arm, err error) {
	a.name = name
	file := slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(name))
	if file {
		if a.name, err = spec.ID(name); err != nil || !exists(name) {
			return a, run.Invalid("the arm %s: there is no such file, or its name has no letter or digit", name)
		}
		o.Config = name
	}
	if a.config, err = o.OperatorConfig(); err != nil {
		return a, err
	}
	a.config.Limits.Loops = loops
	protocol := schemas.Load("config").Properties["protocol"].Properties
	part, without := strings.CutPrefix(name, "no-")
	switch {
	case file, name == "loop":
	case name == "plain":
		a.solo, a.config.Limits.Loops = true, 1
	case name == "continue":
		a.solo = true
	case without && slices.Contains(protocol["without"].Items.Enum, any(part)):
		a.config.Protocol.Without = append(a.config.Protocol.Without, goal.Part(part))
	case slices.Contains(protocol["preset"].Enum, any(name)):
		a.config.Protocol = config.Protocol{Preset: name}
	default:
		return a, run.Invalid("there is no arm %q; use one of %s, a preset %v, or a .yml file", name, strings.ReplaceAll(DefaultArms, ",", ", "), protocol["preset"].Enum)
	}
	return a, nil
}

// byRequirement lets a claim be set against the hidden tests of a requirement. It tells of no test.
const byRequirement = "The spec gives its requirements ids. State each of these as one claim, whole and with exactly that id: %s. You may add other claims."

// on returns the arm's settings for a task. Every arm has the task's setup script, and none waits for a person or for midnight.
func (a arm) on(t task) config.Config {
	c := a.config
	c.Setup, c.Hold, c.Merge, c.Limits.DailyUSD = t.setup, false, goal.Never, c.Limits.USD
	if len(t.requirements) > 0 {
		var ids []string
		for _, r := range t.requirements {
			ids = append(ids, "`"+r.ID+"`")
		}
		initializer := c.Roles[goal.Initializer]
		initializer.Prompt += "\n\n" + fmt.Sprintf(byRequirement, strings.Join(ids, ", "))
		c.Roles = map[goal.Role]config.Role{}
		maps.Copy(c.Roles, a.config.Roles)
		c.Roles[goal.Initializer] = initializer
	}
	return c
}
