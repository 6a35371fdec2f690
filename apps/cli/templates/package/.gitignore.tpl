node_modules
dist
.stepgate
