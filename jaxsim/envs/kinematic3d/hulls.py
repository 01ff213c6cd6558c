"""The robot's shape, as capsules, boxes and spheres.

They are fitted to the convex hulls that KinDER collides, and are off by 1 to 5 mm on average.
 The pads, the camera and the chassis are boxes there too, and are exact.
"""

import numpy as np

from jaxsim.envs.kinematic3d.arm import MOUNT
from jaxsim.geometry import frames
from jaxsim.geometry.frames import compose, shift, turn
from jaxsim.geometry.solids import box

CLOSED = 0.8  # the fingers' angle

# A capsule for each link: its ends in the link's frame, and its radius.
LINK_ENDS = np.array(
    [
        [(0, -0.0010, -0.0317), (0, -0.0099, -0.1310)],
        [(0, -0.2014, -0.0060), (0, 0.0020, -0.0234)],
        [(0, -0.0087, -0.2144), (0, -0.0005, -0.0298)],
        [(0, 0.0101, -0.0252), (0, -0.1958, -0.0068)],
        [(0, -0.0146, -0.1072), (0, -0.0015, -0.0282)],
        [(0, -0.0007, -0.0210), (0, -0.0964, -0.0003)],
        [(0, 0, -0.0381), (0, 0, -0.0303)],
    ],
    np.float32,
)
LINK_RADII = np.array([0.0485, 0.0454, 0.0477, 0.0401, 0.0392, 0.0374, 0.0408], np.float32)

# In the base's frame.
PEDESTAL = box((MOUNT[0], 0, MOUNT[2] + 0.085), (0.0414, 0.0414, 0.086))
CHASSIS = box((0, 0, 0.1825), (0.274, 0.254, 0.1825))

# In the tool's frame. The finger at -x swings about y, and the other is the same, half a turn on.
_OUTER_PIVOT, _INNER_PIVOT = np.array([(-0.0306011, 0, -0.065096), (-0.0127, 0, -0.05858)])
_TIP_PIVOT = _OUTER_PIVOT + np.array([-0.0376, 0, 0.043])
_OTHER_SIDE = turn(2, np.pi)


def _motions(angle: float) -> tuple[np.ndarray, ...]:
    """What closing does to the outer parts of a finger, to its inner knuckle, and to its tip."""
    outer, inner = (
        compose(compose(shift(*pivot), turn(1, angle)), shift(*-pivot))
        for pivot in (_OUTER_PIVOT, _INNER_PIVOT)
    )
    return outer, inner, shift(*frames.point(outer, _TIP_PIVOT) - _TIP_PIVOT)


def _leaning(x: float, z: float, half: tuple[float, float, float], lean: float) -> np.ndarray:
    return compose(compose(shift(x, 0, z), turn(1, lean)), box((0, 0, 0), half))


def _hand_boxes(angle: float) -> np.ndarray:
    outer, inner, tip = _motions(angle)
    finger = [
        compose(outer, _leaning(-0.0468, -0.0641, (0.0207, 0.0087, 0.0092), 0.0604)),
        compose(outer, _leaning(-0.0651, -0.0457, (0.0064, 0.0133, 0.0285), -0.1293)),
        compose(inner, _leaning(-0.0302, -0.0382, (0.0065, 0.0177, 0.0329), -0.7084)),
        compose(tip, _leaning(-0.0595, -0.0008, (0.006, 0.0079, 0.024), 0.43)),
        compose(tip, box((-0.04618, 0, 0.010324), (0.003175, 0.011, 0.01875))),
    ]
    palm = box((0, 0, -0.076), (0.032, 0.03, 0.047))
    camera = box((0, 0.05, -0.1), (0.045, 0.0125, 0.0175))
    return np.stack([palm, camera, *finger, *(compose(_OTHER_SIDE, x) for x in finger)], axis=-1)


# KinDER tests more pairs of links, but only these can meet within the joints' limits: the first
# three against the wrist's end, the fingertips, the inner knuckles, and one outer knuckle.
SELF_LINKS = 3
_SPHERES = [  # x, z and radius: the wrist, the outer knuckle, the inner one, and two for a tip
    (0.0008, -0.1417, 0.0415),
    (-0.0643, -0.0665, 0.009),
    (-0.0163, -0.0417, 0.0244),
    (-0.0602, -0.0199, 0.0149),
    (-0.0521, 0.0189, 0.008),
]


def _hand_centres(angle: float) -> np.ndarray:
    outer, inner, tip = _motions(angle)
    wrist, knuckle, *paired = (np.array([x, 0, z]) for x, z, _ in _SPHERES)
    finger = [frames.point(*pair) for pair in zip((inner, tip, tip), paired, strict=True)]
    other = [frames.point(_OTHER_SIDE, centre) for centre in finger]
    return np.stack([wrist, frames.point(outer, knuckle), *finger, *other], axis=-1)


HAND_BOXES = frames.hinge(_hand_boxes)
HAND_CENTRES = frames.hinge(_hand_centres)
HAND_RADII = np.array([radius for *_, radius in _SPHERES + _SPHERES[2:]], np.float32)
HAND_REACH = 0.14  # from the tool's origin to the farthest of its boxes
GRASP_ZONE = box((0, 0, 0), (0.01, 0.01, 0.035))
