name: agentic
# Each null takes its default from baselines/synthesis/options.py.
proposer: null # api or command
max_rounds: null
max_cost_usd: null
proposal_timeout: null
prompts: null
load_dir: null
checks: null
model: null
prices: null
max_tokens: null
max_retries: null
base_url: null
command: null
credentials: null
mounts: null
memory_gb: null
image: null
