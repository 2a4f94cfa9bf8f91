package workflow

import (
	"strings"
	"testing"
)

func TestExposures(t *testing.T) {
	const (
		steps  = "jobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v5\n"
		secret = steps + "      - run: make\n        env: {A: '${{ secrets.NPM }}'}\n"
		matrix = "on: push\njobs:\n  test:\n    runs-on: ${{ matrix.os }}\n    steps: [{run: make}]\n    strategy: {matrix: "
		own    = "ci.yml may use a self-hosted runner"
		reads  = "ci.yml reads the secret NPM"
	)
	for text, want := range map[string]string{
		"on: push\n" + secret:                                            reads,
		"on: [issues, pull_request]\n" + secret:                          reads,
		"\ufeff'on':\r\n  push:\r\n  schedule: [{cron: x}]\r\n" + secret: reads,
		"on: {push: {paths: [src/**]}}\n" + secret:                       reads,
		"on: {push: {branches: '**'}}\n" + secret:                        reads,
		"on: {push: {branches: ['pawl/goal-[0-9]+']}}\n" + secret:        reads,
		"on: {pull_request: {branches: [main]}}\n" + secret:              reads,
		"on: {push: {branches: [main]}}\n" + secret:                      "",
		"on: {push: {branches: ['*']}}\n" + secret:                       "",
		"on: {push: {branches: ['**', '!pawl/**']}}\n" + secret:          "",
		"on: {push: {branches-ignore: [pawl/**]}}\n" + secret:            "",
		"on: {push: {tags: [v*]}}\n" + secret:                            "",
		"---\n# CI\n---\non: push\n" + secret:                            reads,
		"name: CI\n---\n---\non: push\n" + secret:                        "ci.yml " + unreadable,
		"on: workflow_dispatch\n" + secret:                               "",
		"on: pull_request_target\n" + secret:                             "",

		"on: pull_request_target\n" + secret + "      - run: git checkout ${{ github.event.pull_request.head.sha }}\n": reads,

		"on: push\n" + steps + "      - run: echo ${{ secrets.GITHUB_TOKEN }} secrets.txt # ${{ secrets.NPM }}\n": "",
		"on: push\n" + steps + "      - run: echo ${{ toJSON(secrets) }}\n":                                       "ci.yml reads secrets",
		"on: push\nenv: {A: '${{ secrets.NPM }}'}\n" + steps:                                                      reads,
		"on: push\nx: &e {A: '${{ secrets.NPM }}'}\n" + steps + "    env: *e\n":                                   reads,
		"on: push\npermissions: write-all\n" + steps:                                                              "ci.yml asks for a write or identity token",
		"on: push\npermissions: write-all\n" + steps + "    permissions: {contents: read}\n":                      "",
		"on: push\n" + steps + "    permissions: {id-token: write}\n":                                             "ci.yml asks for a write or identity token",
		"on: push\n" + strings.Replace(steps, "ubuntu-latest", "[ubuntu-24.04, gpu]", 1):                          "ci.yml may use a self-hosted runner",
		"on: push\n" + strings.Replace(steps, "ubuntu-latest", "ubuntu-self-hosted", 1):                           own,
		matrix + "{os: [ubuntu-latest, macos-15-intel], go: [1.26]}}\n":                                           "",
		matrix + "{os: [ubuntu-latest], include: [{os: gpu-box}]}}\n":                                             own,
		matrix + "'${{ fromJSON(vars.M) }}'}\n":                                                                   own,

		"on: push\n" + strings.Replace(secret, "actions/checkout", "acme/setup", 1):                 reads,
		"on: push\n" + strings.Replace(secret, "secrets.NPM", `format("{{}}{0}", secrets.NPM)`, 1):  reads,
		"on: pull_request_target\nenv: {R: '${{ github.event.pull_request.head.sha }}'}\n" + secret: reads,

		"on: push\njobs: {call: {uses: ./.github/workflows/called.yml, secrets: inherit}}":                                                      "ci.yml may use a self-hosted runner; ci.yml reads secrets",
		"on: pull_request\njobs: {pawl: {steps: [{uses: actions/setup-node@v5}, {uses: me/pawl@v1, with: {key: '${{ secrets.MODEL_KEY }}'}}]}}": "",
		"on: [push\n": "ci.yml cannot be read, so Pawl cannot tell what it does",
		"":            "",
	} {
		files := map[string][]byte{"ci.yml": []byte(text), "README.md": []byte("[x"), "called.yml": []byte("on: workflow_call\n" + strings.Replace(steps, "ubuntu-latest", "self-hosted", 1))}
		if got := strings.Join(Exposures(files, "pawl/goal-1", "main"), "; "); got != want {
			t.Errorf("got %q, want %q, for:\n%s", got, want, text)
		}
	}
}
