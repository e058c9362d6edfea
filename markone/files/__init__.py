"""Files in and out: what is shipped, what people type, and what must never be lost."""
