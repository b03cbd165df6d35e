"""A second model beside the champion, on the same rows."""
