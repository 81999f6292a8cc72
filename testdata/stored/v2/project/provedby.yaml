modules: [{module: app, matrix: app.md}]
