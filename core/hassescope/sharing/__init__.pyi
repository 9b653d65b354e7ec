from .analysis import Analysis as Analysis
from .analysis import open_analysis as open_analysis
from .analysis import save_analysis as save_analysis
from .exports import SUFFIXES as SUFFIXES
from .exports import export as export
