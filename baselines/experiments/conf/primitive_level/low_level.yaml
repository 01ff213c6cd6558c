# @package _global_
primitives: [check_action_collision, BiRRT, plan_motion]
