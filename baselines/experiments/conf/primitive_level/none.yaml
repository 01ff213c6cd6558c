# @package _global_
primitives: []
