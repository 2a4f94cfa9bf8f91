package goal

import (
	"cmp"
)

// A Role is one of the parts that a harness plays.
type Role string

// The roles.
const (
	Initializer Role = "initializer"
	Planner     Role = "planner"
	Developer   Role = "developer"
	QA          Role = "qa"
	Proposer    Role = "proposer" // the Developer, proposing a contract
	Reviewer    Role = "reviewer" // QA, reviewing one
	Solo        Role = "solo"     // an agent that is given the spec and no protocol, to compare the loop with
)

// Player returns the role whose agent and settings a role has.
func (r Role) Player() Role { return cmp.Or(map[Role]Role{Proposer: Developer, Reviewer: QA}[r], r) }

// Roles lists the roles that have settings, in the order in which they first run.
func Roles() []Role { return []Role{Initializer, Planner, Developer, QA} }

// The is the role as it is written in a sentence.
func (r Role) The() string {
	return map[Role]string{Initializer: "the Initializer", Planner: "the Planner", Developer: "the Developer", QA: "QA", Solo: "the agent"}[r.Player()]
}
