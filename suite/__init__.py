"""Which precipitation should drive my SWAT model, and how sure can I be?"""
