"""The arrays that describe an episode. Lengths are in metres, and angles in radians."""

from flax import struct
from jax import Array

# The columns of an object. Its position is first, and its quaternion is x, y, z, w.
POSE, GRASPED, SIZE = slice(0, 7), 7, slice(9, 12)
TRIANGLE_TYPE = 8


class Layout(struct.PyTreeNode):
    """Where the objects are. The rest follows from `objects`, and saves work."""

    objects: Array  # float32 (O, 12), KinDER's features; an object that has fewer is padded
    solids: Array  # float32 (6, 3, S), all that can be bumped into, in the world's frame
    bounds: Array  # float32 (2, 3, S), the least and greatest coordinates of each


class Hand(struct.PyTreeNode):
    finger: Array  # float32 (), 0 when open and 0.8 when closed
    held: Array  # int32 (), an object's number, or -1
    grip: Array  # float32 (7,), the held object's pose in the tool's frame, or zeros
    load: Array  # float32 (6, 3, H), its solids in that frame


class State3D(struct.PyTreeNode):
    configuration: Array  # float32 (10,): the base's x, y and yaw, and the seven joints
    tool: Array  # float32 (4, 3): the tool's three axes, and its position
    hand: Hand
    layout: Layout
    placed: Array  # bool (), whether the hand is empty and every object is where it belongs
    time: Array  # int32 (), steps taken
