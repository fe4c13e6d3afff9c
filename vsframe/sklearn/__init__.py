"""vsframe's learners as scikit-learn estimators, which take frames with text columns."""

from vsframe.errors import MissingDependency

try:
    import sklearn  # noqa: F401
except ImportError:
    raise MissingDependency.of("scikit-learn", "sklearn") from None

from vsframe.sklearn.best_fit import BestFitClassifier
from vsframe.sklearn.tree import TreeClassifier
from vsframe.sklearn.version_space import VersionSpaceClassifier

__all__ = ["BestFitClassifier", "TreeClassifier", "VersionSpaceClassifier"]
