from .problem import Ballast as Problem
