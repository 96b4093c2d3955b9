name: inputs
runtime: nodejs
