defaults:
  - _self_
  - environment: small_maze
  - approach: random
  - primitive_level: low_level
  # Nothing is written to a run's folder until the run has claimed it.
  - override hydra/job_logging: none

seed: 42
replicate_seed: ${seed} # of training, and of whatever else an approach draws
eval_seed: ${seed} # of the episodes
num_eval_tasks: 100
max_steps: null # by default the environment's own limit
eval_timeout: 60 # seconds for each episode of a Python approach
render_videos: false
devices: null # a count, or all
experiment_id: null

hydra:
  output_subdir: null
  hydra_logging:
    root: {level: WARNING}
    loggers:
      hydra: {level: INFO}
      hydra_plugins: {level: INFO}
  job:
    name: jaxsim
    chdir: false
  run:
    dir: runs/${now:%Y-%m-%d_%H-%M-%S-%f}
  sweep:
    dir: runs/${now:%Y-%m-%d_%H-%M-%S-%f}
  help:
    template: |
      usage: jaxsim run [-m] [NAME=VALUE ...]

      Train an approach, play its episodes, and write results.json. With -m, each value may be a
      list such as seed=0,1,2, and every combination is run. Add hydra/launcher=joblib to run them
      side by side, or hydra/launcher=submitit_slurm to send them to Slurm.

      approach: random, solver, ppo, worldmodel, file or agentic
      environment: any name in `jaxsim list`. +environment.NAME=VALUE gives it an option.

      $CONFIG
