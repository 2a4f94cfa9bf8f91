// Bench measures the pawl program that lies beside it, each time next to a baseline. scripts/bench builds and runs both.
//
// Every row checks that the work which it timed was done. A row that cannot show that prints no figure, and fails the run.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A row is a group of measurements that can be asked for by name.
type row struct {
	name    string
	measure func(*lab)
}

var rows = []row{
	{"loop", func(l *lab) { oneMoreLoop(l, 1000, 3, 10) }},
	{"loop-large", func(l *lab) { oneMoreLoop(l, 50_000, 1, 8) }},
	{"replay", replay},
	{"requests", requests},
	{"pacing", pacing},
	{"sweep", idleSweeps},
	{"planner", plannerInput},
	{"prompts", stablePrompts},
	{"label", labelToAgent},
	{"webhooks", webhooks},
	{"gateway", firstByte},
	{"ledger", longLedger},
}

func main() {
	log.SetFlags(0)
	if os.Getenv("PAWL_ROLE") != "" {
		reportingAgent(os.Args[1:])
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}

// run returns 1 if a row could not be measured. A missed target is a result, and no failure.
func run(ctx context.Context, asked []string) (code int) {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	if i := slices.IndexFunc(asked, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		log.Printf("there is no row %q; the rows are %s", asked[i], strings.Join(names, ", "))
		return 2
	}
	var results []result
	about := machine()
	for _, r := range rows {
		if len(asked) > 0 && !slices.Contains(asked, r.name) || ctx.Err() != nil {
			continue
		}
		start := time.Now()
		found, err := inLab(ctx, r.measure)
		if err != nil {
			log.Printf("%s failed: %v", r.name, err)
			code = 1
			continue
		}
		log.Printf("%s took %s", r.name, time.Since(start).Round(time.Second))
		results = append(results, found...)
	}
	fmt.Printf("%s\n%s\n", table(results), about)
	return code
}
