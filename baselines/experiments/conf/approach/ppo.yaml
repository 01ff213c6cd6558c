name: ppo
total_steps: null # by default the preset's. +approach.NAME=VALUE sets any other field of ppo.Config
greedy: false
tensorboard: false
load_dir: null # an earlier run, whose policy is played with no training
