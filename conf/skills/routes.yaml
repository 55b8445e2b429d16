# Follow the likeliest quick route, without solving for the effects of chance.
name: routes
