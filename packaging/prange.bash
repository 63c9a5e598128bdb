# shellcheck shell=bash
# Bash completion for prange. The options and their choices are read from `prange --help`.

_prange() {
  local program=$1 word=${COMP_WORDS[COMP_CWORD]} option='' chosen='' choices
  # Bash makes a word of each "=".
  if [[ $word == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 1]} word=''
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  case $option in
    --backend | --fp) choices=$("$program" --help | sed -n "s/^  $option=\([^ ]*\).*/\1/p" | tr '|' ' ') ;;
    --disable)
      choices=$("$program" --help | sed -n 's/^optimisations://p' | tr -d ,)
      chosen=${word%"${word##*,}"} # the names up to the last comma
      ;;
    --diagnostics) choices='1 2 3 4' ;;
    '') [[ $word != -* ]] || choices=$("$program" --help | grep -oE '^  -[-a-z]+=?') ;;
  esac
  mapfile -t COMPREPLY < <(compgen -P "$chosen" -W "${choices-}" -- "${word#"$chosen"}")
  if [[ ${COMPREPLY[0]-} == *= ]]; then
    compopt -o nospace 2>/dev/null
  fi
}

complete -o default -F _prange prange
