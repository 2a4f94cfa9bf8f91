package hub

var reviewRoutes []route
