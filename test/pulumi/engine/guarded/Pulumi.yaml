name: guarded
runtime: nodejs
