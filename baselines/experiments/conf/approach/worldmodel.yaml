name: worldmodel
budget: 20000 # the most transitions to explore for
load_dir: null # an earlier run, whose model it starts from
