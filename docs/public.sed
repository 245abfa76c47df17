# Doxygen reads each header through this, and so sees only the public face. Lines are emptied rather
# than deleted, to keep their numbers in warnings.
/^namespace (odestep::)?detail/,/^\}  \/\/ namespace (odestep::)?detail/s/.*//
/^namespace Eigen \{/,/^\}  \/\/ namespace Eigen/s/.*//
s/^ protected:/ private:/

# Specialisations of traits, and deduction guides.
/^template </{
  :declaration
  /[;{]$/!{N;bdeclaration}
  /struct (Eigen|(odestep::)?detail)::/{
    :body
    /(\n|\{)\};$/!{N;bbody}
    s/[^\n]//g
  }
  /\n[A-Z][A-Za-z0-9]*\(.*\)[ \n]*->/s/[^\n]//g
}

s/detail::DefaultMethod/Automatic/g
s/detail:://g
