from .conditions import Condition as Condition
from .context import Context as Context
from .errors import InputError as InputError
from .errors import LimitError as LimitError
from .settings import Settings as Settings
