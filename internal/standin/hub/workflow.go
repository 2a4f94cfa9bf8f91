package hub

import (
	"net/http"
	"strings"
)

var workflowRoutes = []route{
	on(`POST /actions/workflows/([^/]+)/dispatches`, "actions", dispatchWorkflow),
	on(`GET /actions/permissions/workflow`, "administration", getWorkflowSettings),
	on(`POST /git/refs`, contents, createRef),
}

// dispatchWorkflow answers as GitHub does, but runs nothing. [Hub.Requests] shows what was accepted.
func dispatchWorkflow(c *call) (*reply, error) {
	in, err := decode[struct{ Ref string }](c)
	if err != nil {
		return nil, err
	}
	workflow, err := c.repo.run("show", heads+defaultBranch+":.github/workflows/"+c.arg)
	switch {
	case err != nil:
		return nil, errNotFound
	case c.repo.branches[strings.TrimPrefix(in.Ref, heads)] == "":
		return nil, refuse(http.StatusUnprocessableEntity, "No ref found for: %s", in.Ref)
	case !strings.Contains(workflow, "workflow_dispatch"):
		return nil, refuse(http.StatusUnprocessableEntity, "Workflow does not have 'workflow_dispatch' trigger")
	}
	return newReply(http.StatusNoContent), nil
}

type workflowSettingsJSON struct {
	Default string `json:"default_workflow_permissions"`
	Pulls   bool   `json:"can_approve_pull_request_reviews"`
}

func getWorkflowSettings(c *call) (*reply, error) {
	if err := c.actor().needs(admin); err != nil && c.token.app == nil {
		return nil, err
	}
	return answer(http.StatusOK, workflowSettingsJSON{"read", !c.repo.settings.NoActionPulls})
}

type createdRefJSON struct {
	Ref    string `json:"ref"`
	Object struct {
		SHA string `json:"sha"`
	} `json:"object"`
}

func createRef(c *call) (*reply, error) {
	in, err := decode[struct{ Ref, SHA string }](c)
	if err != nil {
		return nil, err
	}
	if _, err := c.repo.run("cat-file", "-e", "--end-of-options", in.SHA); err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "Object does not exist")
	}
	if !strings.HasPrefix(in.Ref, "refs/") || strings.Count(in.Ref, "/") < 2 {
		return nil, refuse(http.StatusUnprocessableEntity, "%s is not a valid ref name.", in.Ref)
	}
	if _, err := c.repo.run("update-ref", in.Ref, in.SHA, ""); err != nil {
		return nil, refuse(http.StatusUnprocessableEntity, "Reference already exists")
	}
	out := createdRefJSON{Ref: in.Ref}
	out.Object.SHA = in.SHA
	return answer(http.StatusCreated, out)
}
