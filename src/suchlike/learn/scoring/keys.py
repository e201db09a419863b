"""The *keys*: the anchors, some examples and the nearest rivals, which every picture listens to."""

from dataclasses import dataclass, replace

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.scoring.graph import Marks, joint
from suchlike.learn.scoring.views import sameness


@dataclass(frozen=True)
class Keys:
    marks: Marks
    # (keys, 4): the photos that an anchor stands for, the weight of an example, whether it is a
    # rival, and whether the example is in the library.
    roles: Floats
    strengths: Floats  # Of a kernel regression of the examples against the others,
    own: Floats  # and what leaves a key out of it.

    @classmethod
    def of(cls, marks: Marks, roles: Floats, kernels: Floats) -> "Keys":
        """`kernels` are the keys' own."""
        stands_for, given = roles[:, 0], np.sign(roles[:, 1])
        # The best anchors may well be matches.
        ridges = np.where(stands_for > 0, 0.5 + 30 / np.maximum(np.cumsum(stands_for), 1), 0.3)
        inverse = np.linalg.inv(joint(kernels[0], kernels[1]) + np.diag(ridges))
        strengths = inverse @ given
        keys = cls(marks, roles, strengths, np.zeros_like(strengths))
        left_out = given - strengths / inverse.diagonal()
        return replace(keys, own=left_out - keys.likenesses(kernels)[:, 0])

    def likenesses(self, kernels: Floats) -> Floats:
        """Shape (pictures, 3): that regression, the examples' walks, and the nearest example."""
        same, given = sameness(kernels[0]), self.roles[:, 1]
        other = 1 - same
        likeness = joint(kernels[0], kernels[1]) * other
        regressed = likeness @ self.strengths + same @ self.own / np.maximum(same.sum(1), 1)
        reached = (kernels[2] * other) @ given / np.maximum(other @ given, 0.1)
        return np.stack([regressed, reached, likeness[:, given > 0].max(1, initial=0)], 1)
