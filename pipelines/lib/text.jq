# Untrusted text that cannot steer a terminal or a CI runner, so long as it does not start a line.
def printable: gsub("[\\p{Cc}\\p{Cf}]"; " ") | gsub("(?<mark>##(vso)?)\\["; "\(.mark) [");
