package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl/pawl/internal/goal"
	"github.com/pawl/pawl/internal/ledger"
	"github.com/pawl/pawl/internal/report"
	"github.com/pawl/pawl/internal/standin/hub"
)

func (d *demo) section(title, text string) {
	fmt.Fprintf(d.out, "\n== %s ==\n\n", title)
	for line := range strings.Lines(text) {
		fmt.Fprintln(d.out, strings.TrimRight("  "+line, " \n"))
	}
}

// showTimeline prints what GitHub's pages would list. Edits in place, and the ledger's branch, do not appear there.
func (d *demo) showTimeline() {
	var lines []string
	for _, e := range d.repo.Timeline() {
		if e.Kind != hub.Edited && e.Kind != hub.CommentEdited && e.Branch != ledger.Branch && e.Branch != "main" {
			lines = append(lines, e.String())
		}
	}
	d.section("What you see on GitHub", strings.Join(lines, "\n"))
}

// link matches a link into the stand-in, which leads nowhere once the demo ends.
var link = regexp.MustCompile(` \[[^]]*\]\(http[^)]*\)`)

// showRegression prints the comment that came with the reopened issue, less its markup for browsers.
func (d *demo) showRegression() {
	for _, issue := range d.repo.Issues() {
		if issue.Parent == 0 || len(issue.Comments) == 0 {
			continue
		}
		var lines []string
		for line := range strings.Lines(issue.Comments[0].Body) {
			line = strings.ReplaceAll(link.ReplaceAllString(strings.TrimRight(line, "\n"), ""), `\`, "")
			if !strings.HasPrefix(line, "<") && !strings.HasPrefix(line, "- **Record") {
				lines = append(lines, line)
			}
		}
		d.section(fmt.Sprintf("Why #%d was reopened", issue.Number), strings.Join(slices.Compact(lines), "\n"))
	}
}

// tryProduct checks the pull request out and uses it.
func (d *demo) tryProduct(ctx context.Context) error {
	dir := filepath.Join(d.dir, "product")
	if err := d.git.Export(ctx, goal.Branch("1"), dir, dir+".index"); err != nil {
		return err
	}
	var transcript strings.Builder
	for _, line := range []string{"./todo add buy milk", "./todo add water the plants", "./todo done 1", "./todo list"} {
		cmd := exec.CommandContext(ctx, "sh", "-c", line)
		cmd.Dir, cmd.Env = dir, d.env.List()
		output, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Errorf("running the program that the demo built: %s: %w: %s", line, err, output)
		}
		fmt.Fprintf(&transcript, "$ %s\n%s", line, output)
	}
	d.section("The program in the pull request, run just now", transcript.String())
	return nil
}

// writeReport saves what pawl report would show, as a new file in dir.
func (d *demo) writeReport(ctx context.Context, dir string) error {
	view, err := ledger.Peek(ctx, d.git)
	if err != nil {
		return err
	}
	page, err := report.HTML(ctx, view, view.Goals(), time.Now())
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "pawl-demo-*.html")
	if err != nil {
		return err
	}
	_, err = file.Write(page)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	d.section("The report", "Each claim's history, probe and logs are on one page, as pawl report writes it.\nIt is the only file that the demo leaves. Open it in a browser:\n\n"+file.Name())
	return nil
}
