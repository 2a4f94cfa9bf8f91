package hub

import "strings"

// A fork is modelled only as the head of a pull request, named OWNER:BRANCH. No branch can have such a name.

func (p *pull) fork() (owner, branch string, ok bool) { return strings.Cut(p.Head, ":") }

// PushToFork moves a branch in a person's fork to a commit that GitDir has, and opens a pull request
// from it if there is none. It returns that pull request's number. Anyone may.
func (r *Repo) PushToFork(by, branch, commit string) (number int, err error) {
	err = r.act(func() error {
		head := r.person(by).login + ":" + branch
		open := keep(r.openPulls(), func(i *issue) bool { return i.pull.Head == head })
		if len(open) == 0 {
			open = []*issue{{author: by, title: branch, pull: &pull{id: r.hub.newID(), baseSHA: r.branches[defaultBranch], Pull: Pull{Head: head, Base: defaultBranch}}}}
			r.add(open[0], nil)
		}
		number = open[0].number
		return open[0].moveHead(commit)
	})
	return number, err
}

func (i *issue) headJSON() sideJSON {
	r, p := i.repo, i.pull
	owner, branch, ok := p.fork()
	if !ok {
		return sideJSON{r.owner + ":" + p.Head, p.Head, p.HeadSHA, r.json()}
	}
	fork := r.json()
	fork.ID, fork.FullName = p.id, owner+"/"+r.shortName
	return sideJSON{p.Head, branch, p.HeadSHA, fork}
}
