"""Why did a rate, a mean, a ratio or a total change from one period to another?"""
