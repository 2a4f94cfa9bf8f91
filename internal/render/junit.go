package render

import (
	"encoding/xml"

	"github.com/pawl/pawl/internal/goal"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit is an audit as JUnit XML: a test case for each claim. A regression is a failure, and a claim that Pawl could not verify is an error.
func JUnit(a goal.Audit) ([]byte, error) {
	suite := junitSuite{Name: "pawl verify " + a.Commit, Tests: len(a.Claims)}
	for _, c := range a.Claims {
		each := junitCase{Class: c.Ref.Goal, Name: c.Ref.Claim, Time: float64(c.Took.Milliseconds()) / 1000, Output: c.Claim.Text + "\n" + meaning(c)}
		switch c.Standing {
		case goal.Broken:
			suite.Failures++
			each.Failure = &junitProblem{meaning(c), c.Output}
		case goal.Unsound, goal.Blocked:
			suite.Errors++
			each.Error = &junitProblem{meaning(c), c.Output + a.SetupOutput}
		}
		suite.Cases = append(suite.Cases, each)
	}
	out, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	return append([]byte(xml.Header), append(out, '\n')...), err
}
