package git

import (
	"context"
	"fmt"
	"net/mail"
	"path/filepath"
	"time"

	"github.com/pawl/pawl/internal/environ"
)

// The variables that say who Pawl's commits are from.
const (
	CommitterVariable  = "PAWL_COMMITTER"
	SigningKeyVariable = "PAWL_SIGNING_KEY_FILE"
)

// Identify has the repository make its commits under the name, and sign them with the SSH key, that env gives, if any.
func (r *Repo) Identify(ctx context.Context, env environ.Vars) error {
	if who := env[CommitterVariable]; who != "" {
		address, err := mail.ParseAddress(who)
		if err != nil || address.Name == "" {
			return fmt.Errorf("%s is %q; write it as Name <address>", CommitterVariable, who)
		}
		r.env = r.env.With(identity(address.Name, address.Address))
	}
	if env[SigningKeyVariable] == "" {
		return nil
	}
	var err error
	if r.key, err = filepath.Abs(env[SigningKeyVariable]); err == nil {
		_, err = r.Commit(ctx, EmptyTree, "Trial", time.Now())
	}
	if err != nil {
		return fmt.Errorf("%s must name a private SSH key that has no passphrase and that only you can read, and ssh-keygen must be installed: %w", SigningKeyVariable, err)
	}
	return nil
}

func identity(name, email string) environ.Vars {
	return environ.Vars{"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_COMMITTER_NAME": name, "GIT_COMMITTER_EMAIL": email}
}

// signed makes a chain of commits again, since fast-import cannot sign.
func (r *Repo) signed(ctx context.Context, parent string, commits []string, edits []Edit) (_ []string, err error) {
	for i, commit := range commits {
		var parents []string
		if parent != "" {
			parents = []string{parent}
		}
		if parent, err = r.Commit(ctx, commit+"^{tree}", edits[i].Message, time.Now(), parents...); err != nil {
			return nil, err
		}
		commits[i] = parent
	}
	return commits, nil
}
