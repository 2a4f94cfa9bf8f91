package hub

var workflowRoutes []route
